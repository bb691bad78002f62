package corpus

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/semspace/semspace/internal/textio"
)

// An input is one file, one stream, or a run of texts in memory.
type input struct {
	source    *Source
	name      string
	size      int64 // in bytes as stored, or -1 if that is unknown
	inFolder  bool  // it was found, not named, so it may be skipped
	inMemory  bool  // it is a long text in memory, read as a stream so that workers can share it
	documents []Document
}

// A Skip is a file in a folder that was not read.
type Skip struct{ Path, Reason string }

// An inventory lists the inputs of some sources.
type inventory struct {
	inputs  []input
	skipped []Skip
	seen    map[string]bool // real paths
	texts   int             // in memory, so far
}

func listInputs(ctx context.Context, sources []Source) (*inventory, error) {
	v := &inventory{seen: map[string]bool{}}
	for i := range sources {
		s := &sources[i]
		err := cmp.Or(oneOf("format", s.Format, Plain, JSONLines, CSV, CoNLLU, Vertical), checkPatterns("file", s.Include))
		if err != nil {
			return nil, err
		}
		if s.reader != nil {
			v.inputs = append(v.inputs, input{source: s, name: s.name, size: -1})
		}
		v.addDocuments(s)
		for _, name := range s.paths {
			info, err := os.Stat(name)
			if err == nil {
				err = v.add(ctx, input{source: s, name: name}, realPath(name), info)
			}
			if err != nil {
				return nil, err
			}
		}
	}
	return v, nil
}

// addDocuments adds the texts in memory, in runs of about a chunk.
func (v *inventory) addDocuments(s *Source) {
	run := input{source: s}
	flush := func() {
		if run.documents != nil {
			v.inputs, run = append(v.inputs, run), input{source: s}
		}
	}
	for _, d := range s.documents {
		if s.numbered {
			d.ID = strconv.Itoa(v.texts)
		}
		v.texts++
		if len(d.Text) > textio.ChunkSize {
			flush()
			long := &Source{Format: Plain, Encoding: "utf-8", reader: strings.NewReader(d.Text)}
			v.inputs = append(v.inputs, input{source: long, name: d.ID, size: int64(len(d.Text)), inMemory: true})
			continue
		}
		run.documents = append(run.documents, d)
		if run.size += int64(len(d.Text)) + 1; run.size >= textio.ChunkSize {
			flush()
		}
	}
	flush()
}

// skip reports that a file in a folder is not read.
func (in *input) skip(reason string) Skip {
	s := Skip{in.name, reason}
	if in.source.OnSkip != nil {
		in.source.OnSkip(s)
	}
	return s
}

// add adds a file or the contents of a folder, unless its real path was seen.
func (v *inventory) add(ctx context.Context, in input, resolved string, info fs.FileInfo) error {
	if v.seen[resolved] || in.inFolder && !info.IsDir() && !in.source.includes(filepath.Base(in.name)) {
		return nil
	}
	v.seen[resolved] = true
	switch {
	case info.IsDir():
		return v.addFolder(ctx, in, resolved)
	case info.Mode().IsRegular():
		in.size = info.Size()
	case in.inFolder:
		v.skipped = append(v.skipped, in.skip("it is not a regular file"))
		return nil
	default: // a pipe that was named
		in.size = -1
	}
	v.inputs = append(v.inputs, in)
	return nil
}

func (v *inventory) addFolder(ctx context.Context, folder input, resolved string) error {
	entries, err := os.ReadDir(folder.name)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return err
	}
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), ".") {
			continue
		}
		in := input{source: folder.source, name: filepath.Join(folder.name, e.Name()), inFolder: true}
		target := filepath.Join(resolved, e.Name())
		info, err := os.Stat(in.name)
		if e.Type()&fs.ModeSymlink != 0 {
			if err != nil && !errors.Is(err, fs.ErrPermission) {
				v.skipped = append(v.skipped, in.skip("it is a link that leads nowhere"))
				continue
			}
			target = realPath(in.name)
		}
		if err == nil {
			err = v.add(ctx, in, target, info)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// realPath returns the absolute path without links, or name if it has none, as a pipe.
func realPath(name string) string {
	if absolute, err := filepath.Abs(name); err == nil {
		if resolved, err := filepath.EvalSymlinks(absolute); err == nil {
			return resolved
		}
	}
	return name
}

func (s *Source) includes(name string) bool {
	return len(s.Include) == 0 || matchesAny(s.Include, name) || matchesAny(s.Include, textio.TrimCompression(name))
}

// matchesAny reports whether name matches one of the valid patterns, in any case.
func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(p string) bool {
		ok, _ := path.Match(strings.ToLower(p), strings.ToLower(name))
		return ok
	})
}

// size returns the bytes of all inputs, or 0 if that is unknown.
func (v *inventory) size() (total int64) {
	for _, in := range v.inputs {
		if in.size < 0 {
			return 0
		}
		total += in.size
	}
	return total
}

// label returns the name of the input as labels hold it, the same on every system.
func (in *input) label() string {
	if in.inMemory {
		return in.name
	}
	return filepath.ToSlash(in.name)
}

// wrap names the input in an error.
func (in *input) wrap(err error) error {
	if _, named := errors.AsType[*fs.PathError](err); err == nil || named || in.name == "" {
		return err
	}
	return fmt.Errorf("%s: %w", in.name, err)
}
