// Package lda finds topics by latent Dirichlet allocation (Blei, Ng and Jordan, 2003).
//
// Each row of a matrix of counts is a document and each column a word. A topic is
// a distribution over the words, with a Dirichlet prior η, and a document is a
// mixture of topics, with a Dirichlet prior α. The vectors of a [Model] are the
// mixtures, P(topic | document), and its components are the topics, P(word | topic).
//
// [Gibbs] fits a matrix, [Stream] fits batches of rows as they come, and
// [dsm.Update] adds rows to a model.
// [Model.Project] finds the mixtures of new documents, and [Model.Perplexity]
// measures how well the model predicts them. Package topics lists the leading
// words and documents of each topic.
package lda
