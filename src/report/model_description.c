#include "report/model_description.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "core/numbers.h"
#include "io/format.h"
#include "report/names.h"

enum {
    LISTED_LINES = 40, /* of classes, columns or one pair's weights */
    LISTED_PAIRS = 6,
    LISTED_CATEGORIES = 6,
    NAME_WIDTH = 26,
};

static void print_settings(const struct model *model, FILE *out)
{
    const wm_kernel *kernel = &model->kernel;
    fprintf(out, "Model: %s, %s kernel", formulation_name(model->formulation),
            kernel_name(kernel->type));
    if (kernel_has_gamma(kernel->type))
        fprintf(out, ", gamma %g", kernel->gamma);
    if (kernel_has_degree(kernel->type))
        fprintf(out, ", degree %d", kernel->degree);
    if (kernel_has_coef0(kernel->type))
        fprintf(out, ", coef0 %g", kernel->coef0);
    fputs(model->probability_a || model->density_marks ? ", with probabilities\n" : "\n", out);
    double largest = 0;
    for (size_t k = 0; k < model->vectors.count * (model->classes - 1); k++)
        largest = greater(largest, fabs(model->coefficients[k]));
    fprintf(out, "Support vectors: %zu, with coefficients up to %g in size\n", model->vectors.count,
            largest);
    const struct preparation *preparation = model->preparation;
    if (preparation && preparation->target)
        fprintf(out, "Label: %s\n", preparation->target);
}

static void print_rest(size_t count, FILE *out)
{
    if (count > LISTED_LINES)
        fprintf(out, "  and %zu more\n", count - LISTED_LINES);
}

static void print_classes(const struct model *model, FILE *out)
{
    fprintf(out, "\nClasses: %zu\n", model->classes);
    for (size_t k = 0; k < min_size(model->classes, LISTED_LINES); k++) {
        fputs("  ", out);
        write_name_left(class_text(model->preparation, model->labels[k]).text, NAME_WIDTH, out);
        fprintf(out, "%zu support vector%s\n", model->class_sizes[k],
                plural(model->class_sizes[k]));
    }
    print_rest(model->classes, out);
}

static void print_column(const struct column *column, bool imputes, FILE *out)
{
    const struct vocabulary *categories = &column->categories;
    if (column->is_text)
        fputs("text: ", out);
    else if (column->scale == 0)
        fputs("constant in training, and not used", out);
    else
        fprintf(out, "number, less %g, over %g", column->centre, column->scale);
    for (size_t k = 0; k < min_size(categories->count, LISTED_CATEGORIES); k++)
        fprintf(out, "%s%s", k ? ", " : "", show_name(categories->names[k]).text);
    if (categories->count > LISTED_CATEGORIES)
        fprintf(out, ", and %zu more", categories->count - LISTED_CATEGORIES);
    if (imputes && !column->is_text)
        fprintf(out, "; %g if missing", column->fill);
    else if (imputes && column->fill > 0)
        fprintf(out, "; %s if missing",
                show_name(categories->names[(size_t)column->fill - 1]).text);
    fputc('\n', out);
}

static void print_columns(const struct preparation *preparation, FILE *out)
{
    fprintf(out, "\nColumns: %zu%s\n", preparation->count,
            preparation->letter_case == CASE_FOLD ? ", whose texts match in any letter case" : "");
    for (size_t c = 0; c < min_size(preparation->count, LISTED_LINES); c++) {
        fputs("  ", out);
        write_name_left(preparation->names.count > 0
                            ? preparation->names.names[c]
                            : exact_text(preparation->columns[c].index).text,
                        NAME_WIDTH, out);
        print_column(&preparation->columns[c], preparation->imputes, out);
    }
    print_rest(preparation->count, out);
}

/* A feature of a linear model. */
struct weight {
    uint32_t feature;
    const struct column *column; /* that it comes of, or NULL */
    double value;
};

/* One class pair's weights at a time, since all of them may be far larger than the model. */
struct pair_weights {
    const struct model *model;
    struct samples vectors; /* compacted */
    size_t *class_start;
    struct weight *weights; /* by those columns */
};

static struct pair_weights weights_begin(const struct model *model)
{
    struct pair_weights all = {model, samples_copy(all_rows(&model->vectors)),
                               .class_start = allocate_zeroed(model->classes + 1, sizeof(size_t))};
    size_t count;
    uint32_t *features = samples_features(&all.vectors, &count);
    samples_compact(&all.vectors, features, count);
    release(features);
    for (size_t k = 0; k < model->classes; k++)
        all.class_start[k + 1] =
            model->class_sizes ? all.class_start[k] + model->class_sizes[k] : model->vectors.count;
    all.weights = allocate(count, sizeof *all.weights);
    return all;
}

static void weights_end(struct pair_weights *all)
{
    samples_free(&all->vectors);
    release(all->class_start);
    release(all->weights);
}

/* w = sum of coefficient x vector, over the vectors of the pair's two classes. */
static void weigh_pair(const struct pair_weights *all, const size_t pair[2])
{
    const struct model *model = all->model;
    const struct preparation *preparation = model->preparation;
    const struct samples *vectors = &all->vectors;
    for (size_t f = 0, c = 0; f < vectors->columns; f++) {
        while (preparation && c < preparation->count &&
               preparation->columns[c].feature <= vectors->feature[f])
            c++;
        all->weights[f] =
            (struct weight){vectors->feature[f], c ? &preparation->columns[c - 1] : NULL, 0};
    }
    for (size_t side = 0; side < 2; side++)
        for (size_t v = all->class_start[pair[side]]; v < all->class_start[pair[side] + 1]; v++) {
            double coefficient = model->coefficients[v * (model->classes - 1) +
                                                     coefficient_column(pair[side], pair[!side])];
            for (size_t e = vectors->start[v]; e < vectors->start[v + 1]; e++)
                all->weights[vectors->column[e]].value += coefficient * vectors->value[e];
        }
}

static const char *column_name(const struct model *model, const struct weight *weight)
{
    const struct preparation *preparation = model->preparation;
    return preparation && weight->column && preparation->names.count > 0
               ? preparation->names.names[weight->column - preparation->columns]
               : NULL;
}

static const char *category_name(const struct weight *weight)
{
    const struct column *column = weight->column;
    return column && weight->feature - column->feature < column->categories.count
               ? column->categories.names[weight->feature - column->feature]
               : NULL;
}

static int compare_sizes(const void *left, const void *right)
{
    const struct weight *a = left, *b = right;
    if (fabs(a->value) != fabs(b->value))
        return fabs(a->value) > fabs(b->value) ? -1 : 1;
    return (a->feature > b->feature) - (a->feature < b->feature);
}

static void print_pair(const struct pair_weights *all, const size_t pair[2], FILE *out)
{
    const struct model *model = all->model;
    weigh_pair(all, pair);
    size_t count = all->vectors.columns;
    qsort(all->weights, count, sizeof *all->weights, compare_sizes);
    fputs(model->preparation && model->preparation->maps_rows ? "\nWeights of the prepared features"
                                                              : "\nWeights",
          out);
    if (model->labels)
        fprintf(out, ", positive for %s and negative for %s",
                class_text(model->preparation, model->labels[pair[0]]).text,
                class_text(model->preparation, model->labels[pair[1]]).text);
    fputs(":\n", out);
    for (const struct weight *w = all->weights; w < all->weights + min_size(count, LISTED_LINES);
         w++) {
        const char *column = column_name(model, w), *category = category_name(w);
        fprintf(out, "  %12.6g  %s%s%s\n", w->value, column ? column : exact_text(w->feature).text,
                category ? " = " : "", category ? category : "");
    }
    print_rest(count, out);
    fprintf(out, "  %12.6g  (intercept)\n",
            0 - model->rho[pair_index(model->classes, pair[0], pair[1])]);
}

void model_description_print(const struct model *model, FILE *out)
{
    print_settings(model, out);
    if (model->labels)
        print_classes(model, out);
    if (model->preparation && model->preparation->maps_rows)
        print_columns(model->preparation, out);
    if (model->kernel.type != WM_LINEAR)
        return;
    struct pair_weights all = weights_begin(model);
    size_t pair[2], listed = 0, pairs = pair_count(model->classes);
    for (pair[0] = 0; pair[0] < model->classes; pair[0]++)
        for (pair[1] = pair[0] + 1; pair[1] < model->classes && listed < LISTED_PAIRS;
             pair[1]++, listed++)
            print_pair(&all, pair, out);
    if (listed < pairs || all.vectors.columns > LISTED_LINES)
        fprintf(out, "\nWith --csv, every weight is written, for %zu class pair%s.\n", pairs,
                plural(pairs));
    weights_end(&all);
}

static void write_csv_class(const struct model *model, size_t class, FILE *out)
{
    const char *name = model->labels ? class_name(model->preparation, model->labels[class]) : NULL;
    if (name)
        write_csv_name(name, out);
    else if (model->labels)
        fprintf(out, "%d", model->labels[class]);
    fputc(',', out);
}

/* w (x - centre) / scale is (w / scale) x, and a constant that joins the intercept. */
static void write_pair_csv(const struct pair_weights *all, const size_t pair[2], FILE *out)
{
    const struct model *model = all->model;
    weigh_pair(all, pair);
    double intercept = 0 - model->rho[pair_index(model->classes, pair[0], pair[1])],
           raw_intercept = intercept;
    for (const struct weight *w = all->weights; w < all->weights + all->vectors.columns; w++) {
        bool is_scaled = w->column && !w->column->is_text && w->column->scale != 0;
        double raw = is_scaled ? w->value / w->column->scale : w->value;
        raw_intercept -= is_scaled ? raw * w->column->centre : 0;
        write_csv_class(model, pair[0], out);
        write_csv_class(model, pair[1], out);
        if (column_name(model, w))
            write_csv_name(column_name(model, w), out);
        else
            fprintf(out, "%u", w->feature);
        fputc(',', out);
        if (category_name(w))
            write_csv_name(category_name(w), out);
        fprintf(out, ",%s,%s\n", exact_text(w->value).text, exact_text(raw).text);
    }
    write_csv_class(model, pair[0], out);
    write_csv_class(model, pair[1], out);
    fprintf(out, ",,%s,%s\n", exact_text(intercept).text, exact_text(raw_intercept).text);
}

bool model_weights_write_csv(const struct model *model, FILE *out, struct error *err)
{
    if (model->kernel.type != WM_LINEAR)
        return fail(err, "--csv writes a linear model's weights, and this one has the %s kernel",
                    kernel_name(model->kernel.type));
    struct pair_weights all = weights_begin(model);
    fputs("positive,negative,column,category,weight,raw_weight\n", out);
    size_t pair[2];
    for (pair[0] = 0; pair[0] < model->classes; pair[0]++)
        for (pair[1] = pair[0] + 1; pair[1] < model->classes; pair[1]++)
            write_pair_csv(&all, pair, out);
    weights_end(&all);
    return true;
}
