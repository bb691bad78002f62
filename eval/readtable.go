package eval

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/semspace/semspace/internal/table"
	"github.com/semspace/semspace/internal/textio"
)

// ReadOptions say what the file of a test does not say about itself.
type ReadOptions struct {
	// Encoding is a name such as latin1. By default the text must be UTF-8, or start with a byte order mark.
	Encoding string
	// Column holds the ratings or the classes: a name in the header, or a number from 1.
	Column string
}

// decode returns the whole text of a test.
func (o ReadOptions) decode(r io.Reader) ([]byte, error) {
	const limit = 256 << 20
	r, err := textio.Decode(r, o.Encoding)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(r, limit+1))
	if err != nil {
		return nil, err
	}
	if len(text) > limit {
		return nil, fmt.Errorf("the test passes the limit of %d MiB", limit>>20)
	}
	text = bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	if o.Encoding == "" && !utf8.Valid(text) {
		line := slices.IndexFunc(bytes.Split(text, []byte("\n")), func(line []byte) bool { return !utf8.Valid(line) })
		return nil, fmt.Errorf("line %d is not UTF-8; name the encoding, such as latin1", line+1)
	}
	return text, nil
}

// A sheet is all records of a table.
type sheet struct {
	header  table.Record // without fields if there is none
	records []table.Record
	// The columns that hold words, and those that hold numbers, in most records.
	words, numbers []int
	width          int // of the widest record at the top
}

// remark is a line of comment, but not a hashtag.
var remark = regexp.MustCompile(`(?m)^#+( .*)?$`)

func (o ReadOptions) readSheet(r io.Reader) (*sheet, error) {
	text, err := o.decode(r)
	if err != nil {
		return nil, err
	}
	reader, err := table.NewReader(bytes.NewReader(remark.ReplaceAll(text, nil)), table.Options{})
	if err != nil {
		return nil, err
	}
	s := new(sheet)
	for {
		record, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		record.Fields = slices.Clone(record.Fields)
		for i, field := range record.Fields {
			record.Fields[i] = bytes.Clone(field)
		}
		s.records = append(s.records, record)
	}
	if len(s.records) == 0 {
		return nil, errors.New("the test is empty")
	}
	body := s.records[min(1, len(s.records)-1):min(len(s.records), 200)] // the first may be a header
	s.width = table.UsualWidth(body)
	for i := range s.width {
		if table.NumberColumn(body, i) {
			s.numbers = append(s.numbers, i)
		} else if slices.ContainsFunc(body, func(r table.Record) bool { return len(r.Field(i)) > 0 }) {
			s.words = append(s.words, i)
		}
	}
	return s, nil
}

func (s *sheet) takeHeader() { s.header, s.records = s.records[0], s.records[1:] }

// named returns those of the columns whose field in r matches a name.
func named(r table.Record, columns []int, name *regexp.Regexp) []int {
	return slices.DeleteFunc(slices.Clone(columns), func(i int) bool { return !name.Match(r.Field(i)) })
}

// column finds a column by its number from 1, or by its name in the first record.
func (s *sheet) column(name string) (i int, byName bool, err error) {
	if n, err := strconv.Atoi(name); err == nil {
		if n < 1 || n > s.width {
			return 0, false, fmt.Errorf("there is no column %d among %d", n, s.width)
		}
		return n - 1, false, nil
	}
	i, err = s.records[0].Column(name)
	return i, true, err
}

// fields returns the text in some columns of a record, all of which must have one.
func fields(r table.Record, columns ...int) ([]string, error) {
	texts := make([]string, len(columns))
	for k, i := range columns {
		if texts[k] = string(r.Field(i)); texts[k] == "" {
			return nil, r.Errorf("field %d is empty", i+1)
		}
	}
	return texts, nil
}

var (
	pairName   = regexp.MustCompile(`(?i)^(word|term|w)[\W_]*[12ab]$`)
	ratingName = regexp.MustCompile(`(?i)score|rating|sim|related|mean|average|human|gold`)
	noRating   = regexp.MustCompile(`(?i)^([\d\W].*|.* [\d.,]+|n/?a|null|none|)$`) // a damaged value, and so no name
)

// ReadRatings reads a table with two words and a rating on each line. It may have
// any usual separator, a header and further columns. The words are in the columns
// named like word1 and word2, or else in the first two without numbers. The rating
// is in the first numeric column with a name like score, or else in the first after the words.
func ReadRatings(r io.Reader, o ReadOptions) (Ratings, error) {
	s, err := o.readSheet(r)
	if err != nil {
		return nil, err
	}
	first := s.records[0]
	if len(s.words) < 2 || len(s.numbers) == 0 {
		return nil, first.Errorf("expected two words and a rating on each line")
	}
	words := named(first, s.words, pairName)
	hasNames := len(words) == 2
	if !hasNames {
		words = s.words[:2]
	}
	after, _ := slices.BinarySearch(s.numbers, words[1])
	rating := slices.Concat(named(first, s.numbers, ratingName), s.numbers[after:], s.numbers[len(s.numbers)-1:])[0]
	if o.Column != "" {
		if rating, _, err = s.column(o.Column); err != nil {
			return nil, err
		}
	}
	if !first.IsNumber(rating) && (hasNames || !noRating.Match(first.Field(rating))) {
		s.takeHeader()
	}
	test := make(Ratings, len(s.records))
	for i, record := range s.records {
		pair, err := fields(record, words...)
		if err != nil {
			return nil, err
		}
		if record.Width() > max(s.width, s.header.Width()) && rating == s.width-1 && record.IsNumber(s.width) {
			return nil, record.Errorf("there are %d fields, where most lines have %d", record.Width(), s.width)
		}
		test[i] = Pair{A: pair[0], B: pair[1]}
		if test[i].Rating, err = record.Number(rating); err != nil {
			return nil, err
		}
	}
	return test, nil
}

var (
	wordName   = regexp.MustCompile(`(?i)^(word|term|noun|item|concept|member|target|question|prompt|stem)s?$`)
	className  = regexp.MustCompile(`(?i)^(class|categor(y|ies)|label|group)[\W_]*\d*$`)
	answerName = regexp.MustCompile(`(?i)^(correct|answer|synonym|correct.answer)$`)
	optionName = regexp.MustCompile(`(?i)^((distract|option|choice|wrong|alternative).*|[a-z]\d*)$`)
)

// ReadCategories reads a table with a word and its class on each line: in the
// columns named like word and class, or else in the first two. A header needs one
// of those names, or that of [ReadOptions.Column].
func ReadCategories(r io.Reader, o ReadOptions) (Categories, error) {
	s, err := o.readSheet(r)
	if err != nil {
		return nil, err
	}
	first, all := s.records[0], slices.Concat(s.words, s.numbers)
	if len(s.words) == 0 || len(all) < 2 {
		return nil, first.Errorf("expected a word and its class on each line")
	}
	classes := named(first, all, className)
	word := slices.Concat(named(first, s.words, wordName), slices.DeleteFunc(slices.Clone(all), func(i int) bool { return slices.Contains(classes, i) }), all)[0]
	class, byName := slices.DeleteFunc(slices.Concat(classes, all), func(i int) bool { return i == word })[0], len(classes) > 0 || len(named(first, s.words, wordName)) > 0
	if o.Column != "" {
		var found bool
		if class, found, err = s.column(o.Column); err != nil {
			return nil, err
		}
		byName = byName || found
	}
	if isClass := func(r table.Record) bool { return bytes.EqualFold(r.Field(class), first.Field(class)) }; byName && !slices.ContainsFunc(s.records[1:], isClass) {
		s.takeHeader()
	}
	test := make(Categories, len(s.records))
	for i, record := range s.records {
		member, err := fields(record, word, class)
		if err != nil {
			return nil, err
		}
		if record.Width() > max(s.width, s.header.Width()) {
			return nil, record.Errorf("there are %d fields, where most lines have %d", record.Width(), s.width)
		}
		test[i] = Member{member[0], member[1]}
	}
	return test, nil
}

// ReadChoices reads a table with a question on each line: the target, the right
// answer and the distractors. A header may put the first two elsewhere, as the
// columns target and correct, and name the others like distractor1 or option1. The
// answer may stand among the distractors again.
func ReadChoices(r io.Reader, o ReadOptions) (Choices, error) {
	s, err := o.readSheet(r)
	if err != nil {
		return nil, err
	}
	first := s.records[0]
	if len(s.words) < 3 {
		return nil, first.Errorf("expected a target, its answer and distractors on each line")
	}
	target, answer := s.words[0], s.words[1]
	var options []int // the columns of the distractors, if the header tells
	if targets, answers := named(first, s.words, wordName), named(first, s.words, answerName); len(targets) > 0 && len(answers) > 0 {
		target, answer, options = targets[0], answers[0], named(first, s.words, optionName)
		s.takeHeader()
	} else if len(named(first, s.words, optionName)) == len(s.words)-1 && len(answers) > 0 {
		return nil, first.Errorf("the header names no target")
	}
	test := make(Choices, len(s.records))
	for i, record := range s.records {
		words, err := fields(record, target, answer)
		if err != nil {
			return nil, err
		}
		q := Choice{Target: words[0], Answer: words[1]}
		for k, field := range record.Fields {
			isOption := slices.Contains(options, k) || len(options) == 0 && k != target && !slices.Contains(s.numbers, k)
			if isOption && len(field) > 0 && string(field) != q.Answer {
				q.Distractors = append(q.Distractors, string(field))
			}
		}
		if test[i] = q; q.Distractors == nil {
			return nil, record.Errorf("the question has no distractors")
		}
	}
	return test, nil
}
