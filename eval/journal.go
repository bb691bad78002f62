package eval

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/semspace/semspace/dsm"
)

// A key is a digest of all that a result depends on, so that a journal never
// answers for another corpus, setting or test.
type key [sha256.Size]byte

func keyOf(m *dsm.Matrix) key {
	h := sha256.New()
	rows, _ := m.Dims()
	var buffer []byte
	for i := range rows {
		columns, values := m.Row(i)
		buffer = fmt.Appendf(buffer[:0], "%q%d:", m.RowLabels().Label(i), len(columns))
		buffer, _ = binary.Append(buffer, binary.LittleEndian, columns) // these types always encode
		buffer, _ = binary.Append(buffer, binary.LittleEndian, values)
		h.Write(buffer)
	}
	fmt.Fprintf(h, "%q", m.ColLabels().Labels())
	return key(h.Sum(nil))
}

// with returns the key of what depends on k and on some values.
func (k key) with(values ...any) key {
	h := sha256.New()
	h.Write(k[:])
	for _, v := range values {
		describe(h, v)
	}
	return key(h.Sum(nil))
}

// describe writes a value with the types that its JSON form would leave out.
func describe(w io.Writer, value any) {
	fmt.Fprintf(w, "(%T", value)
	switch v := value.(type) {
	case Named[Task]:
		fmt.Fprintf(w, "%q", v.Name)
		describe(w, v.Value)
	case Named[dsm.Reducer]:
		fmt.Fprintf(w, "%q", v.Name)
		describe(w, v.Value)
	case dsm.Pipeline:
		for _, step := range v {
			describe(w, step)
		}
	default:
		if json.NewEncoder(w).Encode(v) != nil {
			fmt.Fprintf(w, "%#v", v) // may hold addresses, which at worst costs a repetition
		}
	}
	fmt.Fprint(w, ")")
}

const journalHeader = `{"semspace_sweep":1}` + "\n"

// A journal is a file of JSON lines that only grows. A nil journal remembers nothing.
type journal struct {
	file   *os.File
	scores map[string]Score
}

type journalEntry struct {
	Setting
	Score
	Key string `json:"key"`
}

func openJournal(path string) (*journal, error) {
	if path == "" {
		return nil, nil
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return nil, err
	}
	j := &journal{file, map[string]Score{}}
	if err := j.load(); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", path, err), file.Close())
	}
	return j, nil
}

func (j *journal) load() error {
	info, err := j.file.Stat()
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return errors.New("a journal must be a plain file")
	}
	top := make([]byte, min(info.Size(), int64(len(journalHeader))))
	if _, err := io.ReadFull(j.file, top); err != nil {
		return err
	}
	if string(top) != journalHeader[:len(top)] {
		return errors.New("the file exists and is not the journal of a sweep")
	}
	text, err := io.ReadAll(j.file)
	if err != nil {
		return err
	}
	lacking := journalHeader[len(top):]
	for line := range bytes.Lines(text) {
		// A line that a crash has cut short is passed over, and its score computed again.
		var entry journalEntry
		if json.Unmarshal(line, &entry) == nil {
			j.scores[entry.Key] = entry.Score
		}
		if line[len(line)-1] != '\n' {
			lacking = "\n"
		}
	}
	_, err = j.file.WriteString(lacking)
	return err
}

// remember returns the score of a key, which it computes and writes down if it is new.
func (j *journal) remember(k key, setting Setting, compute func() (Score, error)) (Score, error) {
	if j == nil {
		return compute()
	}
	name := hex.EncodeToString(k[:16])
	if score, ok := j.scores[name]; ok {
		return score, nil
	}
	score, err := compute()
	if err != nil {
		return score, err
	}
	j.scores[name] = score
	return score, json.NewEncoder(j.file).Encode(journalEntry{setting, score, name})
}

func (j *journal) close() error {
	if j == nil {
		return nil
	}
	return j.file.Close()
}
