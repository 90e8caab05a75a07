package gotest

import "bytes"

// A Transcript keeps a program's output, and shows each whole line to Watch as it comes.
type Transcript struct {
	Watch   func(line string)
	text    bytes.Buffer
	scanned int
}

func (t *Transcript) String() string { return t.text.String() }

func (t *Transcript) Write(data []byte) (int, error) {
	t.text.Write(data)
	for line := range bytes.Lines(t.text.Bytes()[t.scanned:]) {
		if line[len(line)-1] != '\n' {
			break
		}
		t.scanned += len(line)
		t.Watch(string(line[:len(line)-1]))
	}
	return len(data), nil
}
