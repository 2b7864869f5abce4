#include "cli/class_names.h"

#include "cli/options.h"
#include "cli/table/cell_names.h"
#include "core/memory.h"

bool label_of_class(const struct preparation *preparation, const char *name, int *label,
                    struct error *err)
{
    char *tidy = name_of_cell((struct cell_text){name, strlen(name)}, err);
    bool exact;
    size_t place =
        tidy && preparation ? vocabulary_find(&preparation->classes, tidy, &exact) : NOT_FOUND;
    release(tidy);
    if (preparation && place != NOT_FOUND) {
        *label = preparation->labels[place];
        return true;
    }
    return (!(preparation && preparation->text_classes) &&
            options_integer(name, ANY_NUMBER, label, err)) ||
           fail(err, "no class has the name %s", show_name(name).text);
}
