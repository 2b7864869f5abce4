/* Outputs appear whole or not at all, on file systems with unnamed files and without. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <sys/xattr.h>

#include "cli/process.h"
#include "io/input.h"
#include "io/output.h"
#include "scratch.h"

static bool like_nfs;

/* Stands in for the C library's, so as to refuse O_TMPFILE as NFS does. */
int openat(int fd, const char *file, int oflag, ...)
{
    if (like_nfs && (oflag & O_TMPFILE) == O_TMPFILE) {
        errno = EOPNOTSUPP;
        return -1;
    }
    return (int)syscall(SYS_openat, fd, file, oflag, DEFFILEMODE);
}

static void enter_new_directory(void)
{
    char name[] = "XXXXXX";
    REQUIRE(chdir(scratch_directory) == 0 && mkdtemp(name) && chdir(name) == 0, "no directory");
}

static int file_count(void)
{
    DIR *directory = opendir(".");
    REQUIRE(directory, "no directory");
    int count = -2; /* for . and .. */
    while (readdir(directory))
        count++;
    closedir(directory);
    return count;
}

static struct output *start(const char *path, const char *text)
{
    struct error err;
    struct output *output = output_open(path, &err);
    REQUIRE(output && fputs(text, output_stream(output)) >= 0 && output_check(output, &err), "%s",
            err.message);
    return output;
}

static void expect_refusal(const char *path, const char *message)
{
    struct error err = {0};
    CHECK(!output_open(path, &err), "%s was opened", path);
    CHECK_TEXT(err.message, message);
}

static void a_file_changes_only_at_the_commit(void)
{
    enter_new_directory();
    struct error err;
    struct output *output = start("file", "first");
    CHECK_TEXT(file_text("file"), "(none)");
    CHECK(output_commit(output, &err), "%s", err.message);
    output_discard(start("file", "second"));
    output = start("file", "third");
    CHECK_TEXT(file_text("file"), "first");
    CHECK(output_commit_durably(output, &err), "%s", err.message);
    CHECK_TEXT(file_text("file"), "third");
    CHECK(file_count() == 1, "%d files", file_count());
}

static void a_failed_write_keeps_the_previous_file(void)
{
    enter_new_directory();
    write_file("file", "old");
    struct error err = {0};
    struct output *output = start("file", "");
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, limit.rlim_max});
    fprintf(output_stream(output), "%*s", 100000, "");
    setrlimit(RLIMIT_FSIZE, &limit);
    fputs("and room again", output_stream(output));
    errno = 0;
    CHECK(!output_commit(output, &err), "it was committed");
    CHECK_TEXT(err.message, "file: cannot write: File too large");
    CHECK_TEXT(file_text("file"), "old");
    CHECK(file_count() == 1, "%d files", file_count());
}

static void check_death_by(int signal_number)
{
    enter_new_directory();
    write_file("file", "old");
    pid_t child = fork();
    if (child == 0) {
        signal(signal_number, SIG_DFL);
        process_prepare(current_runtime()->open_files);
        start("file", "new");
        raise(signal_number);
        _exit(0);
    }
    int status;
    waitpid(child, &status, 0);
    CHECK(WIFSIGNALED(status) && WTERMSIG(status) == signal_number, "status %d", status);
    CHECK_TEXT(file_text("file"), "old");
    CHECK(file_count() == 1, "%d files after signal %d", file_count(), signal_number);
}

static void an_interrupt_leaves_nothing(void)
{
    check_death_by(SIGINT);
    check_death_by(SIGTERM);
}

static void a_kill_leaves_nothing(void)
{
    int unnamed = open(".", O_TMPFILE | O_WRONLY, S_IRUSR);
    if (unnamed < 0)
        SKIP("this file system has no unnamed files");
    close(unnamed);
    check_death_by(SIGKILL);
}

static void links_and_permissions_are_kept(void)
{
    enter_new_directory();
    struct error err;
    struct stat file;
    REQUIRE(mkdir("sub", S_IRWXU) == 0 && symlink("sub/link", "link") == 0 &&
                symlink("../target", "sub/link") == 0,
            "no links");
    umask(S_IRWXO);
    CHECK(output_commit(start("link", "first"), &err), "%s", err.message);
    CHECK(stat("target", &file) == 0 && (file.st_mode & ACCESSPERMS) == 0660, "a new file's mode");
    chmod("target", 0604);
    CHECK(output_commit(start("link", "second"), &err), "%s", err.message);
    CHECK_TEXT(file_text("target"), "second");
    CHECK(stat("target", &file) == 0 && (file.st_mode & ACCESSPERMS) == 0604, "the mode changed");
    CHECK(lstat("link", &file) == 0 && S_ISLNK(file.st_mode), "the link was replaced");
}

static void impossible_paths_fail_at_once(void)
{
    enter_new_directory();
    REQUIRE(symlink("loop", "loop") == 0, "no link");
    expect_refusal("loop", "loop: cannot write: Too many levels of symbolic links");
    expect_refusal("no/file", "no/file: cannot write: No such file or directory");
    expect_refusal("no/", "no/: cannot write: No such file or directory");
    expect_refusal("a.gz",
                   "a.gz: outputs are not compressed; drop the suffix, or pipe - into gzip");
    expect_refusal(".", ".: cannot write: Is a directory");
    expect_refusal("", ": cannot write: No such file or directory");
}

static void outputs_spare_inputs_and_each_other(void)
{
    enter_new_directory();
    struct error err = {0};
    write_file("data", "rows");
    REQUIRE(link("data", "hard") == 0 && symlink("new", "soft") == 0, "no links");
    struct output *output = start("hard", "");
    CHECK(!input_open("data", &err), "the input was opened");
    CHECK_TEXT(err.message, "hard: this output would overwrite the input, data");
    output_discard(output);

    input_close(input_open("data", &err));
    expect_refusal("./data", "./data: this output would overwrite the input, data");

    output = start("new", "");
    expect_refusal("soft", "soft: this output would overwrite the other output, new");
    output_discard(output);
}

static void the_same_holds_without_unnamed_files(void)
{
    like_nfs = true;
    enter_new_directory();
    struct output *output = start("file", "");
    CHECK(file_count() == 1, "the draft has no name");
    output_discard(output);
    a_file_changes_only_at_the_commit();
    a_failed_write_keeps_the_previous_file();
    an_interrupt_leaves_nothing();
    links_and_permissions_are_kept();
    like_nfs = false;
}

static void replacement_keeps_acl(void)
{
    static const char ACCESS_ACL[] = "system.posix_acl_access";
    constexpr uint32_t NO_ID = (uint32_t)ACL_UNDEFINED_ID;
    /* One other user may read and write. The group may not, though the mode's group bits say so. */
    struct {
        struct posix_acl_xattr_header header;
        struct posix_acl_xattr_entry entries[5];
    } acl = {{POSIX_ACL_XATTR_VERSION},
             {{ACL_USER_OBJ, 6, NO_ID},
              {ACL_USER, 6, 12345},
              {ACL_GROUP_OBJ, 0, NO_ID},
              {ACL_MASK, 6, NO_ID},
              {ACL_OTHER, 0, NO_ID}}},
      found;
    enter_new_directory();
    write_file("with_acl", "old");
    write_file("without_acl", "old");
    if (setxattr("with_acl", ACCESS_ACL, &acl, sizeof acl, 0) != 0)
        SKIP("the file system has no ACLs");
    struct error err;
    CHECK(output_commit(start("with_acl", "new"), &err), "%s", err.message);
    CHECK(getxattr("with_acl", ACCESS_ACL, &found, sizeof found) == sizeof acl &&
              memcmp(&acl, &found, sizeof acl) == 0,
          "the ACL has changed");

    REQUIRE(setxattr(".", "system.posix_acl_default", &acl, sizeof acl, 0) == 0, "no default ACL");
    CHECK(output_commit(start("without_acl", "new"), &err), "%s", err.message);
    CHECK(getxattr("without_acl", ACCESS_ACL, &found, sizeof found) < 0,
          "the directory's ACL was added");
}

int main(void)
{
    static struct open_files files;
    static struct runtime as_in_a_tool = {.open_files = &files};
    process_prepare(&files);
    check_state.runtime = &as_in_a_tool;
    scratch_enter();
    RUN(a_file_changes_only_at_the_commit);
    RUN(a_failed_write_keeps_the_previous_file);
    RUN(an_interrupt_leaves_nothing);
    RUN(a_kill_leaves_nothing);
    RUN(links_and_permissions_are_kept);
    RUN(replacement_keeps_acl);
    RUN(impossible_paths_fail_at_once);
    RUN(outputs_spare_inputs_and_each_other);
    RUN(the_same_holds_without_unnamed_files);
    open_files_free(&files);
    return check_status();
}
