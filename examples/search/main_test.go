package main

import (
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/semspace/semspace"
)

func TestService(t *testing.T) {
	path := filepath.Join(t.TempDir(), "documents.tsv")
	if err := os.WriteFile(path, []byte("\uFEFFroof\tThe roof leaks\r\n\r\ntap\tA tap leaks\r\nfaq/cat\tCats sleep\r\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	documents, err := readDocuments(path)
	if err != nil {
		t.Fatal(err)
	}
	index, err := semspace.NewIndex(t.Context(), semspace.IndexOptions{}, documents...)
	if err != nil {
		t.Fatal(err)
	}
	service := routes(index)
	for _, step := range []struct {
		method, target, body string
		status               int
		answer               string // how it starts
	}{
		{"GET", "/search?q=Roof", "", 200, `[{"id":"roof",`},
		{"GET", "/related/roof?n=1", "", 200, `[{"id":"tap",`},
		{"GET", "/related/faq/cat", "", 200, `[]`},
		{"GET", "/search?q=zebra", "", 422, ""},
		{"PUT", "/documents/zoo", "A zebra", 200, ""},
		{"GET", "/search?q=zebra", "", 200, `[{"id":"zoo",`},
		{"PUT", "/documents/zoo", strings.Repeat("a ", longestText), 400, ""},
		{"DELETE", "/documents/zoo", "", 200, ""},
		{"DELETE", "/documents/zoo", "", 404, ""},
		{"GET", "/related/zoo", "", 404, ""},
		{"GET", "/search?q=roof&n=0", "", 400, ""},
		{"GET", "/search?q=roof&n=many", "", 400, ""},
	} {
		w := httptest.NewRecorder()
		service.ServeHTTP(w, httptest.NewRequest(step.method, step.target, strings.NewReader(step.body)))
		if w.Code != step.status || !strings.HasPrefix(w.Body.String(), step.answer) {
			t.Errorf("%s %s: %d %s", step.method, step.target, w.Code, w.Body)
		}
	}
}
