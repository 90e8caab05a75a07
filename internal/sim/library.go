package sim

import (
	"bytes"
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/warptest/warptest/internal/backend"
	"github.com/warptest/warptest/internal/source"
	"github.com/warptest/warptest/internal/sys/cache"
)

// A library is a compiled file as the simulator reads it. Addresses are offsets from where it is loaded.
type library struct {
	data    []byte
	file    *elf.File
	table   []elf.Symbol
	symbols map[string]elf.Symbol
	size    uint64
	// variables and sharedArrays are in order of address.
	variables, sharedArrays []elf.Symbol
	sharedSize              uint64
	// guards are the flags by which g++ runs a shared object's constructor once.
	guards []uint64
	debug  *debugInfo
}

var libraries sync.Map // by path, which names the content

// maxCodeBytes is as far as an Access in runtime/access.h can point.
const maxCodeBytes = 1 << 24

func openLibrary(path string) (*library, error) {
	if known, ok := libraries.Load(path); ok {
		return known.(*library), nil
	}
	l := &library{symbols: map[string]elf.Symbol{}}
	if err := l.read(path); err != nil {
		return nil, cache.Unreadable(path, err)
	}
	if text := l.file.Section(".text"); text != nil && text.Addr+text.Size >= maxCodeBytes {
		return nil, fmt.Errorf("the file compiles to more than %d MiB of code, the simulator's limit; split it", maxCodeBytes>>20)
	}
	libraries.Store(path, l)
	return l, nil
}

func (l *library) read(path string) (err error) {
	if l.data, err = os.ReadFile(path); err != nil {
		return err
	}
	if l.file, err = elf.NewFile(bytes.NewReader(l.data)); err != nil {
		return err
	}
	if l.table, err = l.file.Symbols(); err != nil {
		return err
	}
	if l.debug, err = readDebugInfo(l.file); err != nil {
		return err
	}
	for _, segment := range l.file.Progs {
		switch segment.Type {
		case elf.PT_LOAD:
			l.size = max(l.size, segment.Vaddr+segment.Memsz)
		case elf.PT_TLS:
			l.sharedSize = segment.Memsz
		}
	}
	for _, symbol := range l.table {
		l.symbols[symbol.Name] = symbol
		switch {
		case symbol.Size == 0 || symbol.Section == elf.SHN_UNDEF:
		case elf.ST_TYPE(symbol.Info) == elf.STT_TLS && (strings.HasPrefix(symbol.Name, "_ZGV") || symbol.Name == "__tls_guard"):
			l.guards = append(l.guards, symbol.Value)
		case elf.ST_TYPE(symbol.Info) == elf.STT_TLS:
			l.sharedArrays = append(l.sharedArrays, symbol)
		case isSpacedVariable(symbol):
			l.variables = append(l.variables, symbol)
		}
	}
	byAddress := func(a, b elf.Symbol) int { return cmp.Compare(a.Value, b.Value) }
	slices.SortFunc(l.variables, byAddress)
	slices.SortFunc(l.sharedArrays, byAddress)
	return nil
}

// isSpacedVariable leaves out the objects that the linker adds, which have no gaps.
func isSpacedVariable(symbol elf.Symbol) bool {
	return elf.ST_TYPE(symbol.Info) == elf.STT_OBJECT && symbol.Value%variableGap == 0 &&
		!strings.HasPrefix(symbol.Name, "__") && !strings.Contains(symbol.Name, "completed.")
}

// isKernel looks for the nop that qualifiers.h has __global__ put first.
func (l *library) isKernel(symbol elf.Symbol) bool {
	const nop = 0x90
	section := l.file.Sections[symbol.Section]
	return l.data[section.Offset+symbol.Value-section.Addr] == nop
}

func (l *library) isConstant(symbol elf.Symbol) bool {
	_, marked := l.symbols[symbol.Name+constantSuffix]
	return marked || !l.isWritable(symbol)
}

func (l *library) isWritable(symbol elf.Symbol) bool {
	name := l.file.Sections[symbol.Section].Name
	return name == ".data" || name == ".bss"
}

// isUserVariable picks what the host may read and write by name.
func (l *library) isUserVariable(symbol elf.Symbol) bool {
	name := source.Demangle(symbol.Name)
	return isSpacedVariable(symbol) && l.isWritable(symbol) &&
		!strings.HasPrefix(name, "warptest_probe_") && !strings.HasPrefix(name, "std::")
}

func describe(path string, file *source.File, kernels []string) (*backend.Image, error) {
	l, err := openLibrary(path)
	if err != nil {
		return nil, err
	}
	symbols, err := file.ReadSymbols(l.table, source.Classifier{IsKernel: l.isKernel, IsVariable: l.isUserVariable}, kernels)
	if err != nil {
		return nil, err
	}
	for _, signature := range symbols.Signatures {
		for i := range signature.Params {
			l.debug.addFields(&signature.Params[i].Type)
		}
	}
	return backend.NewImage(path, file, symbols), nil
}

// An instance is a library loaded into a worker.
type instance struct {
	*library
	worker       *worker
	handle, base uint64
}

func (i *instance) holds(p backend.Ptr) bool { return uint64(p)-i.base < i.size }

func (i *instance) address(symbol string) uint64 { return i.base + i.symbols[symbol].Value }

// ensureLoaded loads the instance unless the present worker has it.
func (d *device) ensureLoaded(i *instance) error {
	if i.worker != nil && i.worker == d.worker {
		return nil
	}
	r := newRequest(load).bytes(i.data).word(i.size, uint64(len(i.variables)))
	for _, v := range i.variables {
		r = r.word(v.Value, v.Size, flag(i.isConstant(v)))
	}
	dynamicOffset := ^uint64(0)
	if dynamic, ok := i.symbols[dynamicShared]; ok {
		dynamicOffset = dynamic.Value
	}
	r = r.word(i.sharedSize, dynamicOffset, uint64(len(i.sharedArrays)))
	for _, array := range i.sharedArrays {
		r = r.word(array.Value, array.Size)
	}
	reply, err := d.ask(r.word(uint64(len(i.guards))).word(i.guards...))
	if err != nil {
		return err
	}
	if refusal := string(reply.bytes()); refusal != "" {
		if _, symbol, undefined := strings.Cut(refusal, "undefined symbol: "); undefined {
			return fmt.Errorf("%s is declared but not defined; define it in this file or in a header that it includes",
				source.Demangle(symbol))
		}
		return errors.New(refusal)
	}
	i.worker, i.handle, i.base = d.worker, reply.word(), reply.word()
	return nil
}

func (d *device) unload(i *instance) error {
	if i.worker == nil || i.worker != d.worker {
		return nil
	}
	i.worker = nil
	_, err := d.ask(newRequest(unload).word(i.handle))
	return err
}
