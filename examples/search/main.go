// Search is an HTTP service that finds related documents.
//
//	go run ./examples/search documents.tsv    # lines of ID TAB text
//
//	curl 'localhost:8080/search?q=leaking+roof&n=5'
//	curl localhost:8080/related/42
//	curl -X PUT --data-binary 'The roof leaks.' localhost:8080/documents/42
//	curl -X DELETE localhost:8080/documents/42
//
// It has no authentication, so by default only this machine can reach it.
// Changes last until it stops; [semspace.Index.Save] would keep them.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/semspace/semspace"
)

func main() {
	address := flag.String("listen", "127.0.0.1:8080", "the address to listen on")
	if flag.Parse(); flag.NArg() != 1 {
		log.Fatal("usage: search [-listen ADDRESS] DOCUMENTS.tsv")
	}
	documents, err := readDocuments(flag.Arg(0))
	if err != nil {
		log.Fatal(err)
	}
	index, err := semspace.NewIndex(context.Background(), semspace.IndexOptions{}, documents...)
	if err != nil {
		log.Fatal(err)
	}
	log.Printf("serving %d documents on http://%s", index.Len(), *address)
	server := http.Server{Addr: *address, Handler: routes(index), ReadTimeout: time.Minute}
	log.Fatal(server.ListenAndServe())
}

func readDocuments(path string) (documents []semspace.Document, err error) {
	file, err := os.ReadFile(path)
	for i, line := range strings.Split(strings.TrimPrefix(string(file), "\uFEFF"), "\n") {
		if id, text, ok := strings.Cut(line, "\t"); ok && id != "" {
			documents = append(documents, semspace.Document{ID: id, Text: text})
		} else if strings.TrimSpace(line) != "" {
			return nil, fmt.Errorf("%s:%d: want an ID, a tab and the text", path, i+1)
		}
	}
	return documents, err
}

const longestText, mostMatches = 1 << 20, 1000

func routes(index *semspace.Index) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /search", func(w http.ResponseWriter, r *http.Request) {
		answer(w, r, index.Search, r.FormValue("q"))
	})
	mux.HandleFunc("GET /related/{id...}", func(w http.ResponseWriter, r *http.Request) {
		answer(w, r, index.Related, r.PathValue("id"))
	})
	mux.HandleFunc("PUT /documents/{id...}", func(w http.ResponseWriter, r *http.Request) {
		text, err := io.ReadAll(http.MaxBytesReader(w, r.Body, longestText))
		if err == nil {
			err = index.Add(r.Context(), semspace.Document{ID: r.PathValue("id"), Text: string(text)})
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		}
	})
	mux.HandleFunc("DELETE /documents/{id...}", func(w http.ResponseWriter, r *http.Request) {
		if index.Remove(r.PathValue("id")) == 0 {
			http.NotFound(w, r)
		}
	})
	return mux
}

func answer(w http.ResponseWriter, r *http.Request, find func(context.Context, string, int) ([]semspace.Match, error), query string) {
	n, err := strconv.Atoi(cmp.Or(r.FormValue("n"), "10"))
	if err != nil || n > mostMatches {
		http.Error(w, fmt.Sprintf("n must be a number from 1 to %d", mostMatches), http.StatusBadRequest)
		return
	}
	switch matches, err := find(r.Context(), query, n); {
	case errors.Is(err, semspace.ErrUnknownID):
		http.Error(w, err.Error(), http.StatusNotFound)
	case errors.Is(err, semspace.ErrNoKnownWords):
		http.Error(w, err.Error(), http.StatusUnprocessableEntity)
	case err != nil:
		http.Error(w, err.Error(), http.StatusBadRequest)
	default:
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(matches) // it fails only if the client has gone
	}
}
