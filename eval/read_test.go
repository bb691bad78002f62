package eval

import (
	"fmt"
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

// checkReader expects the same test from every good text, and an error with the given words from every bad one.
func checkReader[T any](t *testing.T, read func(io.Reader, ReadOptions) (T, error), want T, good []string, bad map[string]string) {
	t.Helper()
	for _, text := range good {
		for _, text := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n\r\n"), "# a remark\n" + text} {
			if got, err := read(strings.NewReader(text), ReadOptions{}); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%q gives %v, %v", text, got, err)
			}
		}
	}
	for text, cause := range bad {
		if got, err := read(strings.NewReader(text), ReadOptions{}); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
}

func TestReadRatings(t *testing.T) {
	checkReader(t, ReadRatings, Ratings{{"cat", "dog", 7.5}, {"cup", "mug", 9}, {"sun", "rug", 0.25}}, []string{
		"cat\tdog\t7.5\ncup\tmug\t9\nsun\trug\t0.25",
		"cat dog 7.5\ncup mug 9\nsun  rug 0.25\n",
		"My ratings\nWord 1;Word 2;Human (mean)\ncat;dog;7,5\ncup;mug;9\nsun;rug;0,25\n",
		",word1,word2,similarity\n0,cat,dog,7.5\n1,cup,mug,9\n2,sun,rug,0.25\n",
		"word1\tword2\tPOS\tSimLex999\tconc(w1)\ncat\tdog\tN\t7.5\t1\ncup\tmug\tN\t9\t2\nsun\trug\tN\t0.25\t3\n",
		"pos,score,w1,w2,raters\nN,7.5,cat,dog,3\nN,9,cup,mug,3\nN,0.25,sun,rug,4\n",
		"cat dog 7.5 7 8\ncup mug 9 9 9\nsun rug 0.25 0 0.5\n",
	}, map[string]string{
		"": "empty", "cat dog\ncup mug\n": "two words and a rating", "a,b,1\nc,d,2\ncaf\xe9,tea,3\n": "line 3 is not UTF-8",
		"a,b,1\nc,d,x\ne,f,3\ng,h,4\n": "line 2", "a,b,about 1\nc,d,2\ne,f,3\n": "line 1", "a,b,n/a\nc,d,2\ne,f,3\n": "line 1", "a,b,1\nc,,2\ne,f,3\n": "line 2",
		"a,b,1\nc,d,2,5\ne,f,3\ng,h,4\n": "line 2", "a,b,1\nc,d,NaN\ne,f,3\n": "line 2",
	})
	for _, column := range []string{"SD", "4"} {
		got := must(ReadRatings(strings.NewReader("a,b,score,sd\ncaf\xe9,tea,3,1\n"), ReadOptions{Encoding: "latin1", Column: column}))
		if !slices.Equal(got, Ratings{{"café", "tea", 1}}) {
			t.Errorf("column %s: %v", column, got)
		}
	}
}

func TestReadCategories(t *testing.T) {
	checkReader(t, ReadCategories, Categories{{"cat", "pet"}, {"guinea pig", "pet"}, {"bus", "vehicle"}, {"car", "vehicle"}}, []string{
		"cat\tpet\nguinea pig\tpet\nbus\tvehicle\ncar\tvehicle\n",
		"Word;Kind\ncat;pet\nguinea pig;pet\nbus;vehicle\ncar;vehicle\n",
		",category,word\n0,pet,cat\n1,pet,guinea pig\n2,vehicle,bus\n3,vehicle,car\n",
	}, map[string]string{"cat\ndog\n": "a word and its class", "a,x\nb,x\nc,\nd,y\ne,y\n": "line 3"})
	if got := must(ReadCategories(strings.NewReader("sun,star\ncat,pet\ndog,pet\nbus,vehicle\ncar,vehicle\n"), ReadOptions{})); len(got) != 5 {
		t.Errorf("a class of one word is lost: %v", got)
	}
}

var synonyms = Choices{{"big", "large", []string{"red", "old"}}, {"fast", "quick", []string{"wet", "low"}}}

func TestReadChoices(t *testing.T) {
	checkReader(t, ReadChoices, synonyms, []string{
		"big large red old\nfast quick wet low\n", "big | large | red | old\nfast | quick | wet | low\n",
		"target,correct,distract1,distract2,note\nbig,large,red,old,easy\nfast,quick,wet,low,hard\n",
		"id,question,a,b,c,answer\n1,big,red,large,old,large\n2,fast,quick,wet,low,quick\n",
	}, map[string]string{"big large\n": "distractors", "correct,d1,d2\nbig,red,old\n": "no target", "a,b,c\nd,e,f\ng,h,\ni,j,k\n": "line 3"})
}

func TestReadTOEFL(t *testing.T) {
	const questions = "1.\tbig\na.\tred\nb.\tlarge\nc.\told\n\n2.\tfast\na.\tquick\nb.\twet\nc.\tlow\n"
	read := func(answers io.Reader, o ReadOptions) (Choices, error) {
		return ReadTOEFL(strings.NewReader(questions), answers, o)
	}
	checkReader(t, read, synonyms, []string{"1\t(a,a,a)\t7\tb\n2\t(a,a,a)\t3\ta\n", "2. A\n1. B\n"},
		map[string]string{"1 b\n": "question 2", "1 b\n2 d\n": "question 2", "1 b\n2 a\n3 a\n": "3 answers", "1 b\n1 a\n": "second answer", "b\n": "line 1"})
}

func TestReadAnalogies(t *testing.T) {
	checkReader(t, ReadAnalogies, Analogies{{"family", "man", "woman", "king", "queen"}, {"past tense", "go", "went", "see", "saw"}}, []string{
		": family\nman woman king queen\n: past tense\ngo went see saw", ":family;;;\nman;woman;king;queen\n\": past tense\";;;\n\"go\";\"went\";see;saw\n",
	}, map[string]string{": a\nb c d\n": "line 2", ": a\n": "empty"})
}

func TestWordNet(t *testing.T) {
	index := "  1 This is the licence, of more than six words.\n"
	senses := map[string]string{
		"car": "1", "auto": "1 9", "sofa": "2", "couch": "2", "color": "3", "colour": "3", "machine": "8 9", "dog": "4", "tree": "5", "hot_dog": "4",
	}
	for _, word := range slices.Sorted(maps.Keys(senses)) {
		n := len(strings.Fields(senses[word]))
		index += fmt.Sprintf("%s n %d 2 @ ~ %d 1 %s  \n", word, n, n, senses[word])
	}
	database := fstest.MapFS{"index.noun": {Data: []byte(index + "rare n 1 0 1 0 5\n")}, "index.verb": {}, "index.adj": {}, "index.adv": {}}
	seen := map[string]bool{}
	for seed := range uint64(20) {
		w := WordNet{Questions: 2, Seed: seed, Keep: func(word string) bool { return word != "tree" }}
		test := must(w.Generate(database))
		if seen[fmt.Sprint(test)] = true; !reflect.DeepEqual(test, must(w.Generate(database))) {
			t.Error("one seed gives two tests")
		}
		for _, q := range test {
			banned := []string{q.Target, q.Answer, "tree", "rare", "hot_dog", map[byte]string{'1': "machine"}[senses[q.Target][0]]}
			if senses[q.Target][0] != senses[q.Answer][0] || q.Target == q.Answer || len(q.Distractors) != 3 ||
				slices.ContainsFunc(q.Distractors, func(word string) bool { return slices.Contains(banned, word) }) {
				t.Errorf("%+v", q)
			}
		}
	}
	if _, err := (WordNet{Questions: 3}).Generate(database); err == nil || len(seen) < 10 {
		t.Errorf("%d different tests; too many questions give %v", len(seen), err)
	}
}

func FuzzReaders(f *testing.F) {
	f.Add("a,b,1\nc,d,2\n", "")
	f.Add("word;class\n1;x\n", "2")
	f.Add("class,label\nx,y\n", "class")
	f.Fuzz(func(_ *testing.T, text, column string) {
		o := ReadOptions{Column: column}
		_, _ = ReadRatings(strings.NewReader(text), o)
		_, _ = ReadCategories(strings.NewReader(text), o)
		_, _ = ReadChoices(strings.NewReader(text), o)
		_, _ = ReadAnalogies(strings.NewReader(text), o)
		_, _ = ReadTOEFL(strings.NewReader(text), strings.NewReader(column), o)
	})
}
