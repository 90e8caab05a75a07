// Package textfile reads text as people save it.
package textfile

import (
	"bytes"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")

// Decode returns text with plain line ends. It knows UTF-16 with or without a
// byte-order mark, and leaves the bytes of any other encoding as they are.
func Decode(data []byte) (string, error) {
	data, _, err := transform.Bytes(unicode.BOMOverride(unmarked(data).NewDecoder()), data)
	return lineEnds.Replace(string(data)), err
}

// unmarked takes text whose every other byte starts out zero for UTF-16.
func unmarked(data []byte) encoding.Encoding {
	const looked = 16
	if len(data) < looked || bytes.Count(data[:looked], []byte{0}) != looked/2 {
		return encoding.Nop
	}
	for order, first := range map[unicode.Endianness]int{unicode.BigEndian: 0, unicode.LittleEndian: 1} {
		zeros := 0
		for i := first; i < looked && data[i] == 0; i += 2 {
			zeros++
		}
		if zeros == looked/2 {
			return unicode.UTF16(order, unicode.IgnoreBOM)
		}
	}
	return encoding.Nop
}
