package weighting

import (
	"math"
	"testing"

	"github.com/semspace/semspace/dsm"
)

// animals is the term-term table from Stefan Evert's 2012 talk on wordspace.
func animals() *dsm.Matrix {
	return labelled("cat dog animal time reason cause effect", "breed tail feed kill important explain likely",
		83, 17, 7, 37, 0, 1, 0,
		561, 13, 30, 60, 1, 2, 4,
		42, 10, 109, 134, 13, 5, 5,
		19, 9, 29, 117, 81, 34, 109,
		1, 0, 2, 14, 68, 140, 47,
		0, 1, 0, 4, 55, 34, 55,
		0, 0, 1, 6, 60, 35, 17)
}

func bits(c Cell) float64 { return math.Log2(c.O / c.E) }

// weightedAnimals has the first two rows as NumPy, scikit-learn or gensim compute
// them, but for 0 in place of a PMI of −Inf.
var weightedAnimals = []struct {
	name     string
	reducer  dsm.Reducer
	cat, dog []float64
}{
	{
		"O/E", Association{Score: Ratio},
		[]float64{1.67995, 4.85848, 0.561953, 1.42128, 0, 0.0569309, 0},
		[]float64{2.45372, 0.802861, 0.520437, 0.498053, 0.0111077, 0.024605, 0.0521169},
	},
	{
		"PPMI ln", PPMI{},
		[]float64{0.518761, 1.58073, 0, 0.35156, 0, 0, 0},
		[]float64{0.897606, 0, 0, 0, 0, 0, 0},
	},
	{
		"PPMI log2", Association{Func: bits},
		[]float64{0.748414, 2.28051, 0, 0.507194, 0, 0, 0},
		[]float64{1.29497, 0, 0, 0, 0, 0, 0},
	},
	{
		"shifted PPMI ln, k=2", PPMI{Shift: 2},
		[]float64{0, 0.887579, 0, 0, 0, 0, 0},
		[]float64{0.204459, 0, 0, 0, 0, 0, 0},
	},
	{
		"PPMI ln, alpha=0.75", PPMI{Smoothing: 0.75},
		[]float64{0.69774, 1.09781, 0, 0.370358, 0, 0, 0},
		[]float64{1.07658, 0, 0, 0, 0, 0, 0},
	},
	{
		"PPMI ln, alpha=0.75, k=2", PPMI{Smoothing: 0.75, Shift: 2},
		[]float64{0.00459274, 0.40466, 0, 0, 0, 0, 0},
		[]float64{0.383438, 0, 0, 0, 0, 0, 0},
	},
	{
		"MI log2, signed", dsm.Pipeline{Association{Score: PMI, Signed: true}, Transform{Func: func(x float64) float64 { return x / math.Ln2 }}},
		[]float64{0.748414, 2.28051, -0.831479, 0.507194, 0, -4.13464, 0},
		[]float64{1.29497, -0.316777, -0.942204, -1.00563, -6.4923, -5.3449, -4.2621},
	},
	{
		"expected E", Association{Func: func(c Cell) float64 { return c.E }, Signed: true},
		[]float64{49.4064, 3.49903, 12.4566, 26.0328, 19.4546, 17.5652, 16.5854},
		[]float64{228.632, 16.1921, 57.6438, 120.469, 90.028, 81.2843, 76.7505},
	},
	{
		"local MI ln, sparse", Association{Score: LocalMI},
		[]float64{43.0572, 26.8723, 0, 13.0077, 0, 0, 0},
		[]float64{503.557, 0, 0, 0, 0, 0, 0},
	},
	{
		"local MI ln, signed", Association{Score: LocalMI, Signed: true},
		[]float64{43.0572, 26.8723, -4.03436, 13.0077, 0, -2.86592, 0},
		[]float64{503.557, -2.85445, -19.5926, -41.8229, -4.50012, -7.40961, -11.8171},
	},
	{
		"simple-ll, sparse", Association{Score: SimpleLL},
		[]float64{18.9271, 26.7428, 0, 4.08107, 0, 0, 0},
		[]float64{342.379, 0, 0, 0, 0, 0, 0},
	},
	{
		"simple-ll, signed", Association{Score: SimpleLL, Signed: true},
		[]float64{18.9271, 26.7428, -2.8444, 4.08107, -38.9093, -27.3985, -33.1708},
		[]float64{342.379, -0.675267, -16.1025, -37.2924, -169.056, -143.749, -121.867},
	},
	{
		"G2, sparse", Association{Score: G2},
		[]float64{35.0553, 32.5369, 0, 5.55198, 0, 0, 0},
		[]float64{1127.52, 0, 0, 0, 0, 0, 0},
	},
	{
		"G2, signed", Association{Score: G2, Signed: true},
		[]float64{35.0553, 32.5369, -3.26085, 5.55198, -43.4355, -30.7753, -36.6058},
		[]float64{1127.52, -0.990591, -23.8435, -60.4366, -225.494, -191.508, -163.708},
	},
	{
		"t-score, sparse", Association{Score: TScore},
		[]float64{3.68738, 3.27447, 0, 1.80299, 0, 0, 0},
		[]float64{14.0326, 0, 0, 0, 0, 0, 0},
	},
	{
		"t-score, signed (O+1)", Association{Score: TScore, Signed: true},
		[]float64{3.66537, 3.18221, -1.92919, 1.77911, -19.4546, -11.7133, -16.5854},
		[]float64{14.0201, -0.853121, -4.96498, -7.74228, -62.9523, -45.7748, -32.535},
	},
	{
		"z-score, sparse", Association{Score: ZScore},
		[]float64{4.77931, 7.21756, 0, 2.14949, 0, 0, 0},
		[]float64{21.9811, 0, 0, 0, 0, 0, 0},
	},
	{
		"z-score, signed", Association{Score: ZScore, Signed: true},
		[]float64{4.77931, 7.21756, -1.54604, 2.14949, -4.41074, -3.95248, -4.07252},
		[]float64{21.9811, -0.793274, -3.64101, -5.50929, -9.38292, -8.79395, -8.30415},
	},
	{
		"chi-squared Yates, sparse", Association{Score: ChiSquaredYates},
		[]float64{36.1537, 53.2255, 0, 5.51553, 0, 0, 0},
		[]float64{1080.65, 0, 0, 0, 0, 0, 0},
	},
	{
		"chi-squared Yates, signed", Association{Score: ChiSquaredYates, Signed: true},
		[]float64{36.1537, 53.2255, -2.31996, 5.51553, -22.9342, -17.9765, -18.9409},
		[]float64{1080.65, -0.678321, -20.68, -53.8111, -148.697, -128.5, -113.581},
	},
	{
		"chi-squared plain, signed", Association{Score: ChiSquared, Signed: true},
		[]float64{37.2544, 57.3982, -2.81163, 6.05505, -24.1601, -19.1129, -20.1367},
		[]float64{1083.9, -0.953688, -21.4489, -54.7122, -150.382, -130.136, -115.158},
	},
	{
		"Dice", Association{Score: Dice},
		[]float64{0.195065, 0.174359, 0.0433437, 0.143133, 0, 0.00505051, 0},
		[]float64{0.814815, 0.036061, 0.0706714, 0.115053, 0.00210748, 0.00433839, 0.00881057},
	},
	{
		"positive log", Association{Func: func(c Cell) float64 { return math.Log(c.O) }},
		[]float64{4.41884, 2.83321, 1.94591, 3.61092, 0, 0, 0},
		[]float64{6.32972, 2.56495, 3.4012, 4.09434, 0, 0.693147, 1.38629},
	},
	{
		"tf-idf wordspace", TFIDF{IDF: SmoothIDF},
		[]float64{23.8776, 4.8906, 0.93472, 0, 0, 0, 0},
		[]float64{161.39, 3.73987, 4.00594, 0, 0.133531, 0, 0.534126},
	},
	{
		"tf-idf scikit-learn, no norm", TFIDF{},
		[]float64{106.878, 21.8906, 7.93472, 37, 0, 1, 0},
		[]float64{722.39, 16.7399, 34.0059, 60, 1.13353, 2, 4.53413},
	},
	{
		"tf-idf scikit-learn default", dsm.Pipeline{TFIDF{}, Normalize{}},
		[]float64{0.92553, 0.189566, 0.0687124, 0.32041, 0, 0.00865972, 0},
		[]float64{0.995184, 0.0230613, 0.0468476, 0.0826577, 0.00156159, 0.00275526, 0.00624634},
	},
	{
		"tf-idf, sublinear, unsmoothed", dsm.Pipeline{TFIDF{TF: LogTF, IDF: PlainPlusOneIDF}, Normalize{}},
		[]float64{0.682752, 0.482969, 0.320537, 0.434694, 0, 0.094275, 0},
		[]float64{0.725726, 0.352971, 0.376321, 0.37741, 0.0855043, 0.125435, 0.204038},
	},
	{
		"tf-idf text2vec default", TFIDF{TF: RelativeTF, IDF: Log1pIDF},
		[]float64{0.50113, 0.102641, 0.0373264, 0.176872, 0, 0.00478033, 0},
		[]float64{0.731949, 0.0169614, 0.0345688, 0.0619804, 0.00115229, 0.00206601, 0.00460918},
	},
	{
		"SMART nfc (gensim default)", SMART{},
		[]float64{0.978961, 0.20051, 0.0378252, 0, 0, 0, 0},
		[]float64{0.999426, 0.0231596, 0.0244853, 0, 0.000816177, 0, 0.00326471},
	},
	{
		"SMART ltc", SMART{Code: "ltc"},
		[]float64{0.782204, 0.539581, 0.247167, 0.187108, 0, 0.0301327, 0},
		[]float64{0.839264, 0.389357, 0.299489, 0.162545, 0.0507016, 0.0470676, 0.152105},
	},
	{
		"SMART afn", SMART{Code: "afn"},
		[]float64{0.485427, 0.292426, 0.120574, 0, 0, 0, 0},
		[]float64{0.485427, 0.248338, 0.117143, 0, 0.111394, 0, 0.111989},
	},
	{
		"SMART dtn", SMART{Code: "dtn"},
		[]float64{2.63272, 2.26947, 1.21556, 0.700162, 0, 0.192645, 0},
		[]float64{2.94339, 2.19207, 1.47853, 0.729747, 0.415037, 0.38529, 1.07286},
	},
	{
		"SMART btn", SMART{Code: "btn"},
		[]float64{0.678072, 0.678072, 0.415037, 0.192645, 0, 0.192645, 0},
		[]float64{0.678072, 0.678072, 0.415037, 0.192645, 0.415037, 0.192645, 0.415037},
	},
	{
		"SMART Lnu", SMART{Code: "Lnu"},
		[]float64{0.218952, 0.151038, 0.113034, 0.184348, 0, 0.0296882, 0},
		[]float64{0.213786, 0.0991809, 0.124637, 0.145738, 0.0211003, 0.0422007, 0.063301},
	},
	{
		"SMART npn", SMART{Code: "npn"},
		[]float64{0, 0, 0, 0, 0, 0, 0},
		[]float64{0, 0, 0, 0, 0, 0, 0},
	},
	{
		"log-entropy ln(D+1), no norm", LogEntropy{},
		[]float64{2.92049, 0.908509, 0.976602, 1.0238, 0, 0.266327, 0},
		[]float64{4.17329, 0.829515, 1.61276, 1.157, 0.18692, 0.422118, 0.559652},
	},
	{
		"log-entropy gensim default", dsm.Pipeline{LogEntropy{}, Normalize{}},
		[]float64{0.863933, 0.268753, 0.288897, 0.302857, 0, 0.0787843, 0},
		[]float64{0.878433, 0.174604, 0.339469, 0.243537, 0.0393447, 0.0888514, 0.117801},
	},
	{
		"log-entropy ln(D), no norm", LogEntropy{Classical: true},
		[]float64{2.81685, 0.77251, 0.900924, 0.844434, 0, 0.237038, 0},
		[]float64{4.02519, 0.705342, 1.48778, 0.954304, 0.152182, 0.375696, 0.487614},
	},
	{
		"BM25 Okapi", BM25{Variant: Okapi},
		[]float64{-1.00592, -0.964597, -0.8983, -0.992308, 0, -0.528086, 0},
		[]float64{-1.01187, -0.830309, -0.926777, -0.96986, -0.259129, -0.413033, -0.587499},
	},
	{
		"BM25 Lucene", BM25{},
		[]float64{0.370559, 0.355336, 0.183378, 0.0629626, 0, 0.0335074, 0},
		[]float64{0.37275, 0.305867, 0.189192, 0.0615383, 0.0528983, 0.0262072, 0.119932},
	},
	{
		"BM25 ATIRE", BM25{Variant: ATIRE},
		[]float64{0.831898, 0.797724, 0.340349, 0, 0, 0, 0},
		[]float64{0.836817, 0.686667, 0.351138, 0, 0.0981788, 0, 0.222592},
	},
	{
		"simple-ll sparse, log", dsm.Pipeline{Association{Score: SimpleLL}, Transform{}},
		[]float64{2.99208, 3.32297, 0, 1.62552, 0, 0, 0},
		[]float64{5.83883, 0, 0, 0, 0, 0, 0},
	},
	{
		"simple-ll sparse, log, L2", dsm.Pipeline{Association{Score: SimpleLL}, Transform{}, Normalize{}},
		[]float64{0.628874, 0.698421, 0, 0.341651, 0, 0, 0},
		[]float64{1, 0, 0, 0, 0, 0, 0},
	},
	{
		"z-score signed, log", dsm.Pipeline{Association{Score: ZScore, Signed: true}, Transform{Curve: Log}},
		[]float64{1.75428, 2.10627, -0.934538, 1.14724, -1.68839, -1.59989, -1.62384},
		[]float64{3.13467, -0.584043, -1.53493, -1.87323, -2.34016, -2.28176, -2.23046},
	},
	{
		"z-score signed, root", dsm.Pipeline{Association{Score: ZScore, Signed: true}, Transform{Curve: Root}},
		[]float64{2.18616, 2.68655, -1.2434, 1.46611, -2.10018, -1.98808, -2.01805},
		[]float64{4.6884, -0.890659, -1.90814, -2.34719, -3.06315, -2.96546, -2.88169},
	},
	{
		"MI signed, sigmoid", Association{Func: func(c Cell) float64 { return math.Tanh(bits(c)) }, Signed: true},
		[]float64{0.634202, 0.979313, -0.68127, 0.467756, -1, -0.999488, -1},
		[]float64{0.860423, -0.30659, -0.736233, -0.763948, -0.999995, -0.999954, -0.999603},
	},
	{
		"frequency, columns centred", Scale{Method: Center},
		[]float64{-17.8571, 9.85714, -18.4286, -16.1429, -39.7143, -34.8571, -33.8571},
		[]float64{460.143, 5.85714, 4.57143, 6.85714, -38.7143, -33.8571, -29.8571},
	},
	{
		"frequency, standardized", Scale{Method: Standardize},
		[]float64{-0.0870423, 1.43563, -0.471915, -0.302447, -1.16778, -0.717349, -0.854438},
		[]float64{2.24291, 0.853057, 0.117064, 0.128473, -1.13837, -0.69677, -0.753492},
	},
	{
		"frequency, columns scaled", Scale{},
		[]float64{0.357321, 1.64602, 0.14662, 0.47205, 0, 0.0160931, 0},
		[]float64{2.41514, 1.25872, 0.628373, 0.765486, 0.0182676, 0.0321863, 0.0741823},
	},
}

func TestWeightingsAgreeWithOtherTools(t *testing.T) {
	for _, c := range weightedAnimals {
		t.Run(c.name, func(t *testing.T) {
			model := must(c.reducer.Reduce(t.Context(), animals()))
			wantRows(t, model.Vectors(), 1e-5, c.cat, c.dog)
			firstTwo := must(animals().Subset(t.Context(), dsm.ByLabel{"dog", "cat"}, dsm.ByIndex{6, 5, 4, 3, 2, 1, 0}))
			wantRows(t, must(model.Project(t.Context(), firstTwo)), 1e-5, c.dog, c.cat)
		})
	}
}
