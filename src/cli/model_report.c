#include "cli/model_report.h"

#include "report/model_description.h"

bool report_model(const struct tool *tool, const char *path, bool as_csv, struct error *err)
{
    if (tool->arguments->count > 0)
        return fail(err, "--model describes one model, so '%s' is extra",
                    tool->arguments->operands[0]);
    wm_model *model;
    wm_error error;
    if (!tool_ok(wm_model_load(tool->context, path, &model, &error), &error, err))
        return false;
    bool ok = true;
    if (comm_rank(tool->world) == 0 && as_csv)
        ok = model_weights_write_csv(&model->model, stdout, err);
    else if (comm_rank(tool->world) == 0)
        model_description_print(&model->model, stdout);
    wm_model_free(model);
    return ok;
}
