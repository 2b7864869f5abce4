/* How the public functions run their work in a context. */
#ifndef WIDEMARGIN_API_CONTEXT_H
#define WIDEMARGIN_API_CONTEXT_H

#include "api/handles.h"

/* The context may be NULL, for the calling thread alone. */
wm_status run_locally(wm_context *context, call_body *body, void *argument, wm_error *error);

/* Collective. The body must give every rank the same result. */
wm_status run_collectively(wm_context *context, call_body *body, void *argument, wm_error *error);

/* For a mistake in the arguments that is found before any work. */
wm_status refuse_call(const char *message, wm_error *error);

/* Inside a call. Waits for the device to start. */
bool context_await_device(wm_context *context, struct error *err);

/* Collective, inside a call and outside every phase. Rank 0 gets the timing, and the others a
 * zeroed one. Its texts describe a call of the library; a tool replaces them. */
struct timing context_timing(wm_context *context);

#endif
