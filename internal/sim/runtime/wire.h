// The worker's half of the protocol in wire.go: a message is its length, then words and strings.
#pragma once

#include <unistd.h>

#include <cerrno>
#include <string>
#include <string_view>

#include "base.h"

namespace sim {

constexpr int kRequestFd = 3, kReplyFd = 4, kArenaFd = 5;

template <class Transfer, class Byte>
void transfer_all(Transfer transfer, int fd, Byte* data, size_t size) {
  while (size > 0) {
    ssize_t done = transfer(fd, data, size);
    if (done < 0 && errno == EINTR) continue;
    if (done <= 0) _Exit(0);  // The test process is gone.
    data += done;
    size -= done;
  }
}

class Request {
 public:
  Request() {
    u64 size;
    transfer_all(read, kRequestFd, reinterpret_cast<char*>(&size), sizeof size);
    data_.resize(size);
    transfer_all(read, kRequestFd, data_.data(), size);
  }

  u64 word() {
    u64 value;
    memcpy(&value, &data_[next_], sizeof value);
    next_ += sizeof value;
    return value;
  }

  std::string_view text() {
    u64 size = word();
    next_ += size;
    return {&data_[next_ - size], size};
  }

 private:
  std::string data_;
  size_t next_ = 0;
};

class Reply {
 public:
  void word(u64 value) { data_.append(reinterpret_cast<char*>(&value), sizeof value); }

  void text(std::string_view value) {
    word(value.size());
    data_.append(value);
  }

  void send() {
    u64 size = data_.size() - sizeof size;
    memcpy(data_.data(), &size, sizeof size);
    transfer_all(write, kReplyFd, data_.data(), data_.size());
  }

 private:
  std::string data_ = std::string(sizeof(u64), 0);
};

}  // namespace sim
