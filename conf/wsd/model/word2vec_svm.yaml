# senseshift wsd model=word2vec_svm model.vectors=nwjc2vec.txt
_target_: senseshift.wsd.models.word2vec_svm.Word2vecSvm
dim: 200
window: 2  # words on each side, for word2vec and for the classifier
min_count: 5
vectors: null  # pretrained, in word2vec's format; they are trained further on the training sentences
encoding: utf-8  # of that file
