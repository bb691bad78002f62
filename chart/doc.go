// Package chart draws semantic maps, spectra, scatter plots of ratings and topics,
// as SVG or PNG.
//
// A [Map], a [Spectrum], [Ratings] and [Topics] are plain values, which [Save] and
// [Write] turn into a picture. [Words] makes the map of some rows of a vector space.
//
// Labels and titles are always text. Control characters and bytes that are not
// UTF-8 appear as Go's escapes, such as \t and \xff.
package chart
