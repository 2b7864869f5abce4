/* The user's own words: the names of categories, classes and columns. */
#ifndef WIDEMARGIN_CORE_VOCABULARY_H
#define WIDEMARGIN_CORE_VOCABULARY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    LONGEST_NAME = 1000 /* bytes */
};

#define NOT_FOUND SIZE_MAX

/* Names in the order in which they were added. A zeroed struct is empty. */
struct vocabulary {
    size_t count;
    char **names;
    struct folded_name *index; /* by the names in lower case, and then as they are */
};

/* Copies the names. */
struct vocabulary vocabulary_of(const char *const *names, size_t count);
void vocabulary_free(struct vocabulary *vocabulary);

/* The place of the name or, failing that, of one that differs from it only in letter case; or
 * NOT_FOUND. *exact says which. */
size_t vocabulary_find(const struct vocabulary *vocabulary, const char *name, bool *exact);

/* A name that appears twice, or NULL. */
const char *vocabulary_repeat(const struct vocabulary *vocabulary);

/* Each returns a text that the caller releases. */
char *fold_letter_case(const char *text);
char *fold_compatible_forms(const char *text); /* the same, with Unicode's NFKC */
/* The form in which names are stored and compared: Unicode's NFC, with no white space at the ends,
 * and one space for each run of it within. */
char *normalize_name(const char *text, size_t length);

/* Whether it is UTF-8 of at most LONGEST_NAME bytes, without control characters, and not empty. */
bool is_valid_name(const char *text);

/* Whether a cell is one of the usual marks for a missing value, such as NA, or is empty. */
bool means_missing(const char *text);

/* For a message: in quotes, shortened, and with anything unprintable escaped. */
struct shown_name {
    char text[200];
};
struct shown_name show_name(const char *text);

#endif
