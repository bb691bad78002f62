package dsm_test

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/semspace/semspace/dsm"
)

func countingLabels(n int) []string {
	labels := make([]string, n)
	for i := 1; i < n; i++ { // the first is empty
		labels[i] = "notes.txt:" + strconv.Itoa(i)
	}
	return labels
}

func TestVocabFindsEveryLabelAtAnySize(t *testing.T) {
	for _, n := range []int{1, 2, 3, 5, 6, 42, 43, 64, 65, 1000, 87_381} {
		labels := countingLabels(n)
		var b dsm.Builder
		for _, label := range append(labels, labels...) {
			b.Add(label, "x", 1)
		}
		built := valid(b.Matrix()).RowLabels()
		b.Add("absent", "x", 1)
		for _, v := range []*dsm.Vocab{valid(dsm.NewVocab(labels)), built} {
			for want, label := range labels {
				if i, ok := v.Index(label); i != want || !ok {
					t.Fatalf("among %d labels, %q is at %d, %v", n, label, i, ok)
				}
			}
			if _, ok := v.Index("absent"); ok || v.Len() != n {
				t.Errorf("%d labels became %d, or gained one", n, v.Len())
			}
		}
		_, err := dsm.NewVocab(append(labels, labels[n/2]))
		if want := fmt.Sprintf("position %d and position %d", n/2, n); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func BenchmarkNewVocab(b *testing.B) {
	for _, n := range []int{244_000, 2_400_000} {
		labels := countingLabels(n)
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			for b.Loop() {
				valid(dsm.NewVocab(labels))
			}
		})
	}
}
