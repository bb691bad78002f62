package main

import (
	"regexp"
	"strings"
	"testing"
)

func TestValuesAgreeWithTheory(t *testing.T) {
	var out strings.Builder
	err := run(t.Context(), &out)
	pairs := regexp.MustCompile(`= (\S+), in theory (\S+)`).FindAllStringSubmatch(out.String(), -1)
	if err != nil || len(pairs) != 4 || !strings.HasSuffix(out.String(), "true\n") {
		t.Fatalf("%v\n%s", err, &out)
	}
	for _, pair := range pairs {
		if pair[1] != pair[2] {
			t.Error(pair[0])
		}
	}
}
