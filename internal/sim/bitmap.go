package sim

// A bitmap has bit i in byte i/8, least significant first.
type bitmap []byte

func (b bitmap) get(i int) bool { return b[i/8]>>(i%8)&1 != 0 }

func (b bitmap) set(i int, value bool) {
	b[i/8] &^= 1 << (i % 8)
	if value {
		b[i/8] |= 1 << (i % 8)
	}
}

func (b bitmap) fill(from, count int, value bool) {
	end := from + count
	for ; from < end && from%8 != 0; from++ {
		b.set(from, value)
	}
	for ; end > from && end%8 != 0; end-- {
		b.set(end-1, value)
	}
	if value {
		fillBytes(b[from/8:end/8], 0xff)
	} else {
		clear(b[from/8 : end/8])
	}
}

func (b bitmap) copyFrom(to int, src bitmap, from, count int) {
	done := 0
	if to%8 == 0 && from%8 == 0 {
		done = 8 * copy(b[to/8:], src[from/8:(from+count)/8])
	}
	for i := done; i < count; i++ {
		b.set(to+i, src.get(from+i))
	}
}

func fillBytes(data []byte, value byte) {
	if len(data) == 0 {
		return
	}
	data[0] = value
	for filled := 1; filled < len(data); filled *= 2 {
		copy(data[filled:], data[:filled])
	}
}

// unset counts the clear bits in a range, and finds the first.
func (b bitmap) unset(from, count int) (first, total int) {
	for i, end := from, from+count; i < end; i++ {
		switch {
		case i%8 == 0 && b[i/8] == 0xff:
			i += 7
		case b.get(i):
		case total == 0:
			first, total = i, 1
		default:
			total++
		}
	}
	return first, total
}
