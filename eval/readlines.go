package eval

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
)

// eachLine passes visit the lines that are neither blank nor remarks, without the
// padding that a spreadsheet adds.
func (o ReadOptions) eachLine(r io.Reader, visit func(line string) error) error {
	text, err := o.decode(r)
	if err != nil {
		return err
	}
	for i, line := range strings.Split(string(remark.ReplaceAll(text, nil)), "\n") {
		if line = strings.Trim(line, " \t,;\""); line == "" {
			continue
		}
		if err := visit(line); err != nil {
			return fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	return nil
}

// fourWords cuts a line at the first separator that gives four fields.
func fourWords(line string) ([]string, bool) {
	for _, separators := range []string{"\t", ";", ",", "|", " \t"} {
		words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(separators, r) })
		if len(words) == 4 {
			for i, word := range words {
				words[i] = strings.Trim(word, " \"")
			}
			return words, true
		}
	}
	return nil, false
}

// ReadAnalogies reads the format of word2vec's questions-words.txt: a line such as
// ": family" opens a section, and every other holds the four words of a question.
func ReadAnalogies(r io.Reader, o ReadOptions) (Analogies, error) {
	var test Analogies
	section := ""
	err := o.eachLine(r, func(line string) error {
		if name, ok := strings.CutPrefix(line, ":"); ok {
			section = strings.Trim(name, " \t,;\"")
		} else if w, ok := fourWords(line); ok {
			test = append(test, Analogy{section, w[0], w[1], w[2], w[3]})
		} else {
			return fmt.Errorf(`expected four words, or ": " and the name of a section, not %.60q`, line)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if test == nil {
		return nil, errors.New("the test is empty")
	}
	return test, nil
}

var (
	toeflLine = regexp.MustCompile(`^(?:(\d+)|([a-zA-Z]))[.):\s][\s,;"]*(\S.*)$`)
	toeflKey  = regexp.MustCompile(`^(\d+)\b.*[\s,;.("]([a-zA-Z])[.)]?$`)
)

// ReadTOEFL reads the two files in which the TOEFL synonym questions of Landauer
// and Dumais (1997) are passed on. In toefl.qst a line such as "1. target" is
// followed by options such as "a. word". Each line of toefl.ans starts with the
// number of a question, and ends with the letter of its answer.
func ReadTOEFL(questions, answers io.Reader, o ReadOptions) (Choices, error) {
	key := map[string]string{}
	err := o.eachLine(answers, func(line string) error {
		m := toeflKey.FindStringSubmatch(line)
		if m == nil {
			return fmt.Errorf("expected the number of a question and a letter, not %.60q", line)
		}
		if key[m[1]] != "" {
			return fmt.Errorf("question %s has a second answer", m[1])
		}
		key[m[1]] = m[2]
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("the answers: %w", err)
	}
	var test Choices
	var numbers []string
	err = o.eachLine(questions, func(line string) error {
		switch m, last := toeflLine.FindStringSubmatch(line), len(test)-1; {
		case m == nil || m[1] == "" && last < 0:
			return fmt.Errorf(`expected a question such as "1. word" or one of its options, not %.60q`, line)
		case m[1] != "":
			test, numbers = append(test, Choice{Target: m[3]}), append(numbers, m[1])
		case !strings.EqualFold(m[2], key[numbers[last]]):
			test[last].Distractors = append(test[last].Distractors, m[3])
		case test[last].Answer != "":
			return fmt.Errorf("question %s has a second option %s", numbers[last], m[2])
		default:
			test[last].Answer = m[3]
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(test, func(q Choice) bool { return q.Answer == "" || q.Distractors == nil }); i >= 0 {
		return nil, fmt.Errorf("question %s needs an answer among two or more options", numbers[i])
	}
	if len(test) != len(key) || len(test) == 0 {
		return nil, fmt.Errorf("there are %d questions and %d answers", len(test), len(key))
	}
	return test, nil
}
