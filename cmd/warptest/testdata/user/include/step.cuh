constexpr int kStep = 2;
