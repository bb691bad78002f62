package main

import (
	"cmp"

	"github.com/semspace/semspace/similarity"
)

// composeFlags make one query of several words.
type composeFlags struct {
	Method  string        `name:"compose" enum:",sum,product,dilation,convolution" default:"" placeholder:"NAME" help:"Make one vector of the words: their sum or product, or the dilation or convolution of two."`
	Weights []float64     `placeholder:"X" help:"A factor for each word of a sum, as in 1,-0.5."`
	Lambda  positiveFloat `placeholder:"X" help:"How far a dilation stretches the second word along the first (default 2)."`
}

func (f composeFlags) check(words int) error {
	err := checkScope(cmp.Or(f.Method, "single words; add --compose"),
		scoped{"--weights", f.Weights != nil, f.Method == "sum"}, scoped{"--lambda", f.Lambda != 0, f.Method == "dilation"})
	switch {
	case err != nil:
		return err
	case f.Weights != nil && len(f.Weights) != words:
		return usagef("--weights needs a factor for each of the %d words, not %d", words, len(f.Weights))
	case (f.Method == "dilation" || f.Method == "convolution") && words != 2:
		return usagef("a %s needs two words, not %d", f.Method, words)
	}
	return nil
}

func (f composeFlags) of(words []similarity.Query) similarity.Query {
	switch f.Method {
	case "product":
		return similarity.Product(words...)
	case "dilation":
		return similarity.Dilation(words[0], words[1], cmp.Or(float64(f.Lambda), 2))
	case "convolution":
		return similarity.Convolution(words[0], words[1])
	}
	for i, weight := range f.Weights {
		words[i] = similarity.Scaled(weight, words[i])
	}
	return similarity.Sum(words...)
}
