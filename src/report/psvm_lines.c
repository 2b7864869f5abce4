#include "report/psvm_lines.h"

#include <fnmatch.h>

#include "core/numbers.h"
#include "io/psvm_model.h"

void print_psvm_progress(struct psvm_progress *state, const wm_progress *solver, double now,
                         FILE *out)
{
    if (solver && solver->stage == WM_FACTOR) {
        state->rank = max_size(state->rank, solver->step);
        state->factor_ended = now;
        return;
    }
    if (!state->factor_reported)
        fprintf(out, "ICF completed in %g seconds\nTraining SVM ... (H = %zu x %zu)\n",
                state->factor_ended - state->factor_began, state->rows, state->rank);
    state->factor_reported = true;
    if (solver && solver->stage == WM_INTERIOR_POINT && solver->step != state->last_iteration) {
        state->last_iteration = solver->step;
        fprintf(out, "========== Iteration %zu ==========\n", solver->step - 1);
    }
}

void print_psvm_solution(const struct model *model, FILE *out)
{
    fprintf(out, "Number of Support Vectors = %zu\n          b = %g\n", model->vectors.count,
            -psvm_sign(model) * model->rho[0]);
}

/* One of PSVM's rows, and the top-level phases that do its work here, as an extended glob. */
struct time_row {
    const char *name, *phases;
};

static void print_time_row(const struct timing *timing, struct time_row row, int width, FILE *out)
{
    double seconds[ACTIVITY_COUNT] = {0};
    for (const struct timing_phase *phase = timing->total.first_child; phase; phase = phase->next)
        if (fnmatch(row.phases, phase->name, FNM_EXTMATCH) == 0)
            for (int activity = 0; activity < ACTIVITY_COUNT; activity++)
                seconds[activity] += TALLY_SPREAD(timing, phase, seconds[activity]).mean;
    fprintf(out, "%-*s: %e [Calc: %e][Commu: %e][Sync: %e]\n", width, row.name,
            seconds[COMPUTATION] + seconds[COMMUNICATION] + seconds[SYNCHRONIZATION],
            seconds[COMPUTATION], seconds[COMMUNICATION], seconds[SYNCHRONIZATION]);
}

void print_psvm_training_times(const struct timing *timing, FILE *out)
{
    const int name_width = 42;
    static const struct time_row rows[] = {
        {" Total", "*"},
        {" 1. Read Document", "read"},
        {" 2. Train Model", "!(read|write|other)"},
        {"    2.1 ICF", "factor"},
        {"    2.2 IPM", "interior_point"},
        {"    2.3 Estimate b", "finish"}, /* the stage on the true kernel, which gives b */
        {" 3. Store Model", "write"},
    };
    fputs("\n========== Training Time Statistics ==========\n", out);
    for (size_t k = 0; k < COUNT_OF(rows); k++)
        print_time_row(timing, rows[k], name_width, out);
}

void print_psvm_predicting_times(const struct timing *timing, FILE *out)
{
    const int name_width = 17;
    static const struct time_row rows[] = {
        {"Total", "*"},
        {"1. Load Model", "load_model"},
        {"2. Load Test Data", "read"},
        {"3. Predict", "@(predict|write)"},
    };
    fputs("\n========== Predicting Time Statistics ==========\n", out);
    for (size_t k = 0; k < COUNT_OF(rows); k++)
        print_time_row(timing, rows[k], name_width, out);
}

/* "Negtive" is PSVM's own spelling, which scripts match. */
void print_psvm_scores(const struct confusion *confusion, FILE *out)
{
    const size_t negative = 0, positive = 1;
    fprintf(out, "========== Predict Matrix ==========\n");
    fprintf(out, "Total: %zu  Positive: %zu  Negative: %zu\n", confusion->total,
            confusion->actual[positive], confusion->actual[negative]);
    fprintf(out, "Real\\Predict\tPositive \tNegative\n");
    fprintf(out, "Positive     \t%-8zu \t%-8zu\n", confusion_cell(confusion, positive, positive),
            confusion_cell(confusion, positive, negative));
    fprintf(out, "Negtive      \t%-8zu \t%-8zu\n", confusion_cell(confusion, negative, positive),
            confusion_cell(confusion, negative, negative));
    fprintf(out, "========== Predict Accuracy ==========\n");
    fprintf(out, "Accuracy          : %g\n", confusion_accuracy(confusion));
    fprintf(out, "Positive Precision: %g\n", confusion_precision(confusion, positive));
    fprintf(out, "Positive Recall   : %g\n", confusion_recall(confusion, positive));
    fprintf(out, "Negative Precision: %g\n", confusion_precision(confusion, negative));
    fprintf(out, "Negative Recall   : %g\n", confusion_recall(confusion, negative));
}
