/* Timing files, through the reader and on into every kind of report. A form feed separates files.
 */
#include <string.h>

#include "core/memory.h"
#include "fuzz.h"
#include "io/timing_file.h"
#include "report/study_text.h"

enum {
    MAX_RUNS = 4,
};

static char *text;
static size_t length;

static FILE *begin_text(void)
{
    free(text);
    return open_memstream(&text, &length);
}

/* What we write must be JSON that we read. */
static void check_round_trip(const struct timing *run)
{
    FILE *out = begin_text();
    timing_write(run, out);
    fclose(out);
    struct timing again;
    struct error err;
    REQUIRE(timing_parse(&again, text, length, "again", &err));
    REQUIRE(again.rank_count == run->rank_count);
    REQUIRE(strcmp(again.text[TIMING_COMMAND], run->text[TIMING_COMMAND]) == 0);
    timing_free(&again);
}

static void check_reports(const struct timing *runs, size_t count)
{
    struct study study = study_of(runs, count);
    FILE *out = begin_text();
    report_write_text(&study, true, out);
    report_write_csv(&study, out);
    fclose(out);
    REQUIRE(!strchr(text, '\033'));

    out = begin_text();
    report_write_page(&study, out);
    fclose(out);
    REQUIRE(!strstr(text, "<script") && !strstr(text, "=\"nan") && !strstr(text, "=\"-nan") &&
            !strstr(text, "=\"inf") && !strstr(text, "=\"-inf"));
    study_free(&study);
}

static void fuzz(const uint8_t *bytes, size_t size)
{
    struct timing runs[MAX_RUNS];
    size_t count = 0;
    for (size_t start = 0, end; start < size && count < MAX_RUNS; start = end + 1) {
        const uint8_t *feed = memchr(bytes + start, '\f', size - start);
        end = feed ? (size_t)(feed - bytes) : size;
        struct error err;
        if (timing_read(&runs[count], fuzz_file(bytes + start, end - start), &err))
            check_round_trip(&runs[count++]);
    }
    if (count)
        check_reports(runs, count);
    while (count)
        timing_free(&runs[--count]);
}
