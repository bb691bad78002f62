package table

import (
	"bytes"
	"slices"
)

const (
	sampleSize = 200 // records
	mostTitles = 30
)

// detect learns the dialect from the top of a file, moves top past the titles,
// and returns the first records after them.
func detect(top *Block, o Options) (dialect, []Record) {
	d := dialect{newline: '\n', prose: o.Prose}
	if bytes.IndexByte(top.text, '\n') < 0 && bytes.IndexByte(top.text, '\r') >= 0 {
		d.newline = '\r'
	}
	separators := []byte("\t;,| ") // the likeliest to be a separator, if it occurs at all, comes first
	line, rest, _ := bytes.Cut(top.text, []byte{d.newline})
	if line = bytes.Trim(line, "\"\r"); len(line) >= 5 && bytes.EqualFold(line[:4], []byte("sep=")) && len(bytes.Trim(line[5:], ",;\t ")) == 0 {
		separators, top.text, top.line = []byte{line[4]}, rest, 2
	}
	if o.Separator != 0 {
		separators = []byte{o.Separator}
	}
	records, header := chooseSeparator(*top, &d, separators, o.Names)
	d.decimalMark = findDecimalMark(records)
	d.margin = commonMargin(records)
	for i := range records {
		records[i].Fields, records[i].dialect = records[i].Fields[d.margin:], &d
	}
	if header < 0 {
		header = countTitles(records)
	}
	if records = records[header:]; header > 0 {
		for ; top.line < records[0].Line; top.line++ {
			_, top.text, _ = bytes.Cut(top.text, []byte{d.newline})
		}
	}
	return d, records
}

// chooseSeparator sets the separator of d. It returns the first records, and
// which of them holds the names, or -1.
func chooseSeparator(top Block, d *dialect, separators []byte, names []string) (records []Record, header int) {
	samples, scores := make([][]Record, len(separators)), make([]int, len(separators))
	for k, separator := range separators {
		d.separator = separator
		samples[k] = sample(top, d)
		scores[k] = regularity(samples[k], separator)
	}
	// Spaces part words as well as fields, and a title may hold any mark, so the highest score need not be right.
	chosen := slices.IndexFunc(scores, func(score int) bool { return 3*score >= 2*slices.Max(scores) })
	header = -1
	if len(names) > 0 {
		widest := 0
		for k, records := range samples {
			at := findNames(records, names)
			if at < 0 || separators[k] == ' ' && header >= 0 {
				continue
			}
			if width := len(records[at].Fields); width > widest {
				chosen, header, widest = k, at, width
			}
		}
		if widest == 1 && len(separators) > 1 { // one column: commas and spaces are text
			chosen = 0
			d.prose = true
			d.separator = separators[0]
			samples[0] = sample(top, d)
			header = findNames(samples[0], names)
		}
	}
	d.separator = separators[chosen]
	return samples[chosen], header
}

// findNames returns the record near the top that has all the names, or -1. A
// title may be one of the names, so a later record with more fields outdoes it.
func findNames(records []Record, names []string) int {
	found := -1
	for i, record := range records[:min(len(records), mostTitles)] {
		if (found < 0 || records[found].Width() == 1 && record.Width() > 1) && record.hasColumns(names) {
			found = i
		}
	}
	return found
}

func sample(top Block, d *dialect) []Record {
	const mostFields = 1 << 18
	top.dialect = d
	var records []Record
	for fields := 0; len(records) < sampleSize && (fields < mostFields || len(records) < 4); {
		record, err := top.Read()
		if err != nil {
			break // reported when the record is read in earnest
		}
		top.fields = make([][]byte, 0, len(record.Fields))
		records, fields = append(records, record), fields+len(record.Fields)
	}
	return records
}

// regularity counts the records that a separator cuts into the usual number of
// fields, without cutting through quotes.
func regularity(records []Record, separator byte) int {
	usual := commonest(records, func(r Record) int { return len(r.Fields) })
	cutsQuotes := func(field []byte) bool { return separator != '\t' && bytes.Count(field, []byte{'"'})%2 == 1 }
	score := 0
	for _, record := range records {
		switch {
		case usual < 2 || len(record.Fields) < 2:
		case len(record.Fields) == usual && !slices.ContainsFunc(record.Fields, cutsQuotes):
			score += 4
		case separator == '\t':
			score += 3 // a tab is hardly ever text, so a ragged line still speaks for it
		default:
			score++
		}
	}
	return score
}

// UsualWidth returns the most frequent [Record.Width].
func UsualWidth(records []Record) int { return commonest(records, Record.Width) }

// commonest returns the most frequent size, the later one on a tie.
func commonest(records []Record, size func(Record) int) int {
	counts, best := map[int]int{}, 0
	for _, record := range records {
		n := size(record)
		if counts[n]++; counts[n] >= counts[best] {
			best = n
		}
	}
	return best
}

func commonMargin(records []Record) int {
	if len(records) < 2 {
		return 0
	}
	margin := len(records[0].Fields)
	for _, record := range records {
		margin = min(margin, slices.IndexFunc(record.Fields, func(field []byte) bool { return len(field) > 0 }))
	}
	return margin
}

// countTitles returns the number of records above the table. Whatever stands
// above a header is a title; above data, only what cannot be a damaged row.
func countTitles(records []Record) int {
	fields := commonest(records, func(r Record) int { return len(r.Fields) })
	width := UsualWidth(records)
	if width < 2 {
		return 0
	}
	top := records[:min(len(records)-1, mostTitles)]
	fits := func(r Record) bool { return len(r.Fields) == fields && r.Width() >= width }
	titles := 0
	for _, r := range top {
		remark := bytes.HasPrefix(r.Field(0), []byte("#")) && !fits(r) && !r.hasNumber()
		sentence := r.dialect.separator == ' ' && !fits(r) && r.Width() != width-1 && !r.IsNumber(r.Width()-1)
		opensQuote := bytes.HasPrefix(r.Field(0), []byte{'"'}) && r.Width() == 1 && bytes.Count(r.Field(0), []byte{'"'}) == 1
		if r.Width() > 1 && !remark && !sentence || opensQuote {
			break
		}
		titles++
	}
	for i := titles; i < len(top); i++ {
		if r := top[i]; fits(r) {
			if (!r.hasNumber() || len(r.Fields[0]) == 0) && records[i+1].hasNumber() {
				return i
			}
			break
		}
	}
	return titles
}
