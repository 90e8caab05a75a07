package sim

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
)

// A worker is the process in which kernels run. It exits when its requests end.
type worker struct {
	command  *exec.Cmd
	requests *os.File
	replies  *os.File
	stderr   bytes.Buffer
}

func startWorker(arena *os.File) (*worker, error) {
	program, err := buildWorker()
	if err != nil {
		return nil, err
	}
	theirRequests, requests, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer theirRequests.Close()
	replies, theirReplies, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, requests.Close())
	}
	defer theirReplies.Close()

	w := &worker{command: exec.Command(program), requests: requests, replies: replies}
	w.command.ExtraFiles = []*os.File{theirRequests, theirReplies, arena}
	w.command.Stderr = &w.stderr
	// Ctrl-C is the test process's to handle; the worker follows it out.
	w.command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := w.command.Start(); err != nil {
		return nil, errors.Join(
			fmt.Errorf("start the simulator: %w; delete that file, or set WARPTEST_CACHE to a folder that allows programs", err),
			requests.Close(), replies.Close())
	}
	return w, nil
}

// stuckStatus is how runtime/watchdog.h exits.
const stuckStatus = 3

// A deathError says how the worker ended.
type deathError struct {
	cause string
	stuck bool
}

func (e *deathError) Error() string { return "the simulator's worker process died: " + e.cause }

func (w *worker) ask(r request) (*reply, error) {
	// Far more than a launch reports or a variable holds.
	const largestReply = 1 << 32
	var size uint64
	_, err := w.requests.Write(r.sealed())
	if err == nil {
		err = binary.Read(w.replies, binary.LittleEndian, &size)
	}
	if err == nil && size < largestReply {
		data := make([]byte, size)
		if _, err := io.ReadFull(w.replies, data); err == nil {
			return &reply{data}, nil
		}
	}
	return nil, w.bury()
}

func (w *worker) bury() error {
	_ = w.requests.Close()
	_ = w.replies.Close()
	_ = w.command.Wait()
	cause := w.command.ProcessState.String()
	if lastWords := bytes.TrimSpace(w.stderr.Bytes()); len(lastWords) > 0 {
		cause += ": " + string(lastWords)
	}
	return &deathError{cause, w.command.ProcessState.ExitCode() == stuckStatus}
}

// ask starts a worker if there is none.
func (d *device) ask(r request) (reply *reply, err error) {
	if d.worker == nil {
		if d.worker, err = startWorker(d.arena.file); err != nil {
			return nil, err
		}
	}
	if reply, err = d.worker.ask(r); err != nil {
		d.worker = nil
	}
	return reply, err
}
