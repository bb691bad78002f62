package eval

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// WordNet makes synonym questions of the form of the TOEFL test from Princeton's WordNet.
//
// It uses single words that occur in WordNet's sense-tagged texts. A target and
// its answer have the same most frequent sense and do not start alike, as color and
// colour do. The three distractors have their part of speech, and share no sense
// with either.
type WordNet struct {
	// Questions is their number, each about another sense. The default is 500.
	Questions int
	Seed      uint64
	// Keep, if set, picks the words that may occur.
	Keep func(word string) bool
}

// A lemma is a word in one part of speech.
type lemma struct {
	word  string
	part  int
	sense synset // the most frequent
}

type synset struct {
	part   int
	offset string
}

// Generate reads index.noun, index.verb, index.adj and index.adv from the folder
// of the database. The same files and options give the same questions.
func (w WordNet) Generate(database fs.FS) (Choices, error) {
	senses := map[string][]synset{}
	var parts [][]lemma
	for part, name := range []string{"index.noun", "index.verb", "index.adj", "index.adv"} {
		lemmas, err := readIndex(database, name, part, senses)
		if err != nil {
			return nil, fmt.Errorf("eval: WordNet: %w", err)
		}
		parts = append(parts, slices.DeleteFunc(lemmas, func(l lemma) bool { return w.Keep != nil && !w.Keep(l.word) }))
	}
	random := rand.New(rand.NewPCG(w.Seed, 0))
	all := slices.Concat(parts...)
	random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	synonyms := map[synset][]string{}
	for _, l := range all {
		synonyms[l.sense] = append(synonyms[l.sense], l.word)
	}
	related := func(a, b string) bool {
		return slices.ContainsFunc(senses[a], func(s synset) bool { return slices.Contains(senses[b], s) })
	}
	var test Choices
	want := cmp.Or(w.Questions, 500)
	for _, target := range all {
		words := synonyms[target.sense]
		answer := slices.IndexFunc(words, func(word string) bool { return word[:3] != target.word[:3] })
		if answer < 0 {
			continue
		}
		q, pool := Choice{Target: target.word, Answer: words[answer]}, parts[target.part]
		for tries := 0; len(q.Distractors) < 3 && tries < 100; tries++ {
			if word := pool[random.IntN(len(pool))].word; !related(word, q.Target) && !related(word, q.Answer) && !slices.Contains(q.Distractors, word) {
				q.Distractors = append(q.Distractors, word)
			}
		}
		if delete(synonyms, target.sense); len(q.Distractors) < 3 {
			continue
		}
		if test = append(test, q); len(test) == want {
			return test, nil
		}
	}
	return nil, fmt.Errorf("eval: WordNet gives from 1 to %d questions, not %d", len(test), want)
}

// readIndex returns the attested words of three or more small letters, and adds to their senses.
// A line holds: lemma, part, n, p, p pointers, n again, the number of tagged senses, n offsets.
func readIndex(database fs.FS, name string, part int, senses map[string][]synset) (lemmas []lemma, err error) {
	file, err := database.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	inLicence := true
	err = ReadOptions{}.eachLine(file, func(line string) error {
		f := strings.Fields(line)
		n := 0
		if len(f) > 6 && len(f[1]) == 1 {
			n, _ = strconv.Atoi(f[2])
		}
		if n < 1 || n > len(f)-6 {
			if inLicence {
				return nil
			}
			return errors.New("this is no entry of an index")
		}
		inLicence = false
		word, tagged, offsets := f[0], f[len(f)-n-1], f[len(f)-n:]
		if len(word) < 3 || strings.ContainsFunc(word, func(r rune) bool { return r < 'a' || r > 'z' }) {
			return nil
		}
		for _, offset := range offsets {
			senses[word] = append(senses[word], synset{part, offset})
		}
		if tagged != "0" {
			lemmas = append(lemmas, lemma{word, part, synset{part, offsets[0]}})
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return lemmas, nil
}
