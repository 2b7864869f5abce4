/* Learns to tell the inside of a circle from its outside, and classifies two new points.
 *
 *     cc serial.c $(pkg-config --cflags --libs widemargin) -o serial
 */
#include <stdio.h>
#include <stdlib.h>
#include <widemargin.h>

enum {
    SIDE = 30, /* of a lattice of points over the square from -1 to 1 */
    ROWS = SIDE * SIDE
};

int main(void)
{
    double points[ROWS][2], labels[ROWS];
    for (int i = 0; i < ROWS; i++) {
        int across = i % SIDE, up = i / SIDE;
        double x = points[i][0] = 2.0 * across / (SIDE - 1) - 1;
        double y = points[i][1] = 2.0 * up / (SIDE - 1) - 1;
        labels[i] = x * x + y * y < 0.5 ? 1 : -1;
    }
    const double new_points[2][2] = {{0.1, -0.2}, {0.9, 0.8}};
    wm_rows training = {.count = ROWS, .columns = 2, .type = WM_FLOAT64, .values = points};
    wm_rows test = {.count = 2, .columns = 2, .type = WM_FLOAT64, .values = new_points};

    wm_settings settings = wm_default_settings();
    settings.cost = 10;
    settings.kernel.gamma = 2;

    wm_context *context = NULL;
    wm_data *data = NULL;
    wm_model *model = NULL;
    wm_error error;
    double predictions[2];
    bool failed = wm_context_create(NULL, &context, &error) ||
                  wm_data_create(context, &training, labels, NULL, &data, &error) ||
                  wm_train(context, data, &settings, &model, &error) ||
                  wm_predict(context, model, &test, &(wm_output){predictions, NULL, NULL}, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    for (int i = 0; !failed && i < 2; i++)
        printf("(%g, %g) is %s\n", new_points[i][0], new_points[i][1],
               predictions[i] > 0 ? "inside" : "outside");

    wm_model_free(model);
    wm_data_free(data);
    wm_context_free(context);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
