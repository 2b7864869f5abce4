/* How a model prepares its rows. */
#include "api/handles.h"

wm_column wm_model_column(const wm_model *model, size_t which)
{
    const struct preparation *preparation = model->model.preparation;
    if (!preparation || which >= preparation->count)
        return (wm_column){0};
    const struct column *column = &preparation->columns[which];
    return (wm_column){
        .name = preparation->names.count > 0 ? preparation->names.names[which] : NULL,
        .column = column->index,
        .feature = column->feature,
        .is_text = column->is_text,
        .category_count = column->categories.count,
        .categories = (const char *const *)column->categories.names,
        .centre = column->centre,
        .scale = column->scale,
        .fill = column->fill,
    };
}
