/* NumPy's files. One that loads must give sound rows, as many as it claims. */
#include "cli/table/training_input.h"
#include "fuzz_samples.h"

static void fuzz(const uint8_t *bytes, size_t size)
{
    struct training_files files = {
        fuzz_file(bytes, size),
        .table = {FORMAT_NPY, .missing = size % 2 ? MISSING_DROP : MISSING_REFUSE},
        .formulation = WM_ONE_CLASS};
    struct comm *comm = comm_alone(NULL);
    struct training_input input;
    struct error err;
    if (training_input_read(&input, &files, comm, &err)) {
        require_sound(&input.samples);
        REQUIRE(input.samples.count == input.total_rows &&
                input.total_rows * input.layout->width <= size);
    }
    training_input_free(&input);
    comm_free(comm);
}
