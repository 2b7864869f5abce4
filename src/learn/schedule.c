#include "learn/schedule.h"

#include "core/memory.h"
#include "learn/teams.h"
#include "learn/waves.h"
#include "parallel/phase.h"

/* Collective. Keeps this team's sequences at the front, and gives it their rows. */
static size_t deal_to_teams(const struct trainer *trainer, struct teams teams,
                            struct sequence *sequences, size_t count, struct training_set *set,
                            struct samples *samples)
{
    size_t classes = trainer->classes.count, own = 0;
    const uint32_t *team_of = teams.of_sequence;
    size_t own_team = team_of_rank(teams, (size_t)comm_rank(trainer->comm));
    bool *uses = allocate_zeroed(teams.count * classes, sizeof *uses);
    for (size_t s = 0; s < count; s++) {
        for (size_t side = 0; side < 2; side++)
            uses[team_of[s] * classes + sequences[s].jobs->classes[side]] = true;
        if (team_of[s] == own_team)
            sequences[own++] = sequences[s];
    }
    phase_begin(trainer->comm, "deal");
    training_set_deal(set, samples, &trainer->set, trainer->comm, classes, teams, uses);
    phase_end(trainer->comm);
    release(uses);

    return own;
}

/* Collective. */
static bool run_in_teams(struct rank_team team, struct teams teams, struct sequence *sequences,
                         size_t count, struct error *err)
{
    struct comm *world = team.comm;
    struct training_set set;
    struct samples samples;
    count = deal_to_teams(team.trainer, teams, sequences, count, &set, &samples);
    /* Splitting is a collective, and so is for all the ranks or none. */
    team.comm = teams.first[teams.count] == teams.count
                    ? comm_alone(world)
                    : comm_split(world, (int)team_of_rank(teams, (size_t)comm_rank(world)));
    team.set = &set;
    team.apart = true;
    if (teams.count > 1)
        phase_begin(world, "side_by_side");
    /* An idle rank has no other occasion to ask. The first starts the interval between questions.
     */
    unwind_if_asked();
    bool ok = run_waves(&team, sequences, count, err);
    /* Uneven shares show as waiting in these phases. */
    if (teams.count == 1)
        phase_begin(world, "idle");
    comm_free(team.comm);
    comm_broadcast(world, &team.trainer->similarity, 1, ELEMENT_FLOAT64, 0);
    phase_end(world);
    unwind_if_asked();
    training_set_free(&set);
    samples_free(&samples);
    return ok;
}

static void recall(struct trainer *trainer, struct job *job)
{
    const struct result *saved = job_result(trainer, job->number, RESULT_ITERATE);
    job->done = job_result(trainer, job->number, RESULT_SOLUTION) &&
                (!job->keeps_values || job_result(trainer, job->number, RESULT_VALUES));
    job->saved = saved ? allocate_copy(saved, 1, sizeof *saved) : NULL; /* sharing moves it */
    trainer->progress.done += job->done;
}

bool run_jobs(struct trainer *trainer, struct job *jobs, size_t job_count, struct error *err)
{
    for (size_t j = 0; j < job_count; j++)
        recall(trainer, &jobs[j]);
    size_t count;
    struct sequence *sequences = sequences_list(trainer, jobs, job_count, &count);
    struct rank_team all = {trainer,
                            trainer->comm,
                            &trainer->set,
                            false,
                            count_jobs(trainer, sequences, count),
                            pending_jobs(sequences, count)};
    struct teams teams = choose_teams(trainer, sequences, count);
    struct error failure;
    bool ok = team_size(teams, 0) == (size_t)comm_size(trainer->comm)
                  ? run_waves(&all, sequences, count, &failure)
                  : run_in_teams(all, teams, sequences, count, &failure);
    trainer->progress.done += all.all_jobs;
    if (trainer->monitor.failed) {
        *err = trainer->monitor.failure;
        ok = false;
    } else if (!(ok = comm_all_ok(trainer->comm, ok, &failure))) {
        ok = trainer->progress.activity == WM_GRID_SEARCH;
        *(ok ? &trainer->skipped : err) = failure;
    }
    for (size_t j = 0; j < job_count; j++)
        release(jobs[j].saved);
    teams_free(&teams);
    release(sequences);
    phase_begin(trainer->comm, "collect");
    journal_share(&trainer->journal, trainer->comm);
    phase_end(trainer->comm);
    return ok;
}
