# Writes the data sets in this folder from the UCI tables in Debian's r-cran-mlbench:
#     cd data && Rscript make.R
data(LetterRecognition, Ionosphere, Vowel, Vehicle, Glass, package = "mlbench")

numbers <- function(table) sapply(table, function(column) as.numeric(as.character(column)))

write_libsvm <- function(path, labels, features) {
    entries <- apply(features, 1, function(row) {
        used <- which(row != 0)
        paste(sprintf("%d:%.6g", used, row[used]), collapse = " ")
    })
    writeLines(paste(sprintf("%.6g", labels), entries), path)
}

write_set <- function(name, labels, features, is_test) {
    write_libsvm(paste0(name, ".train"), labels[!is_test], features[!is_test, ])
    write_libsvm(paste0(name, ".test"), labels[is_test], features[is_test, ])
}

every_fourth <- function(table) seq_len(nrow(table)) %% 4 == 0

onto_unit_range <- function(features) {
    apply(features, 2, function(x) 2 * (x - min(x)) / (max(x) - min(x)) - 1)
}

write_set("letter", ifelse(as.integer(LetterRecognition$lettr) <= 13, 1, -1),
          numbers(LetterRecognition[-1]), seq_len(nrow(LetterRecognition)) > 16000)
write_set("ionosphere", ifelse(Ionosphere$Class == "good", 1, -1), numbers(Ionosphere[1:34]),
          every_fourth(Ionosphere))
write_set("vowel", as.integer(Vowel$Class), numbers(Vowel[2:10]), seq_len(nrow(Vowel)) > 528)
write_set("vehicle", as.integer(Vehicle$Class), numbers(Vehicle[1:18]), every_fourth(Vehicle))
write_set("glass", (Glass$RI - 1.518) * 1000, onto_unit_range(numbers(Glass[2:9])),
          every_fourth(Glass))
