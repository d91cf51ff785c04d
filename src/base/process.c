#include "base/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/buf.h"

#ifdef __APPLE__
extern char **environ;
#endif

enum { INPUT, OUTPUT, ERRORS, STREAM_COUNT };
enum { CLOSED = -1, READ_SIZE = 64 << 10, PIPE_SIZE = 1 << 20 };

typedef struct {
    int descriptor;
    Buf bytes;
    size_t used; /* already written to the child, or already given to the caller */
} Stream;

struct Process {
    pid_t id; /* 0 once it has been waited for */
    int status;
    Stream streams[STREAM_COUNT];
};

static Str pending(const Stream *stream) {
    return str_slice(buf_str(&stream->bytes), stream->used, stream->bytes.len);
}

static void close_descriptor(int *descriptor) {
    if (*descriptor != CLOSED)
        close(*descriptor);
    *descriptor = CLOSED;
}

static void drop_used(Stream *stream) {
    Str rest = pending(stream);
    if (stream->used > 0 && rest.len > 0)
        memmove(stream->bytes.items, rest.ptr, rest.len);
    stream->bytes.len = rest.len;
    stream->used = 0;
}

static void read_some(Stream *stream) {
    drop_used(stream);
    Buf *bytes = &stream->bytes;
    vec_reserve(bytes->arena, bytes, bytes->len + READ_SIZE);
    ssize_t count = read(stream->descriptor, bytes->items + bytes->len, bytes->cap - bytes->len);
    if (count > 0)
        bytes->len += (size_t)count;
    else if (count == 0 || errno != EINTR)
        close_descriptor(&stream->descriptor);
}

static void write_some(Stream *stream) {
    Str rest = pending(stream);
    ssize_t count = send(stream->descriptor, rest.ptr, rest.len, MSG_NOSIGNAL);
    if (count >= 0)
        stream->used += (size_t)count;
    else if (errno != EINTR && errno != EAGAIN)
        close_descriptor(&stream->descriptor);
    if (stream->used == stream->bytes.len)
        drop_used(stream);
}

/* Waits until some stream can move, and moves it. */
static void pump(Process *process) {
    Stream *streams = process->streams;
    struct pollfd waits[STREAM_COUNT] = {
        {pending(&streams[INPUT]).len > 0 ? streams[INPUT].descriptor : CLOSED, POLLOUT},
        {streams[OUTPUT].descriptor, POLLIN},
        {streams[ERRORS].descriptor, POLLIN},
    };
    if (poll(waits, STREAM_COUNT, -1) < 0 && errno != EINTR)
        for (int i = 0; i < STREAM_COUNT; i++)
            close_descriptor(&streams[i].descriptor);
    if (waits[INPUT].revents)
        write_some(&streams[INPUT]);
    for (int i = OUTPUT; i <= ERRORS; i++)
        if (waits[i].revents)
            read_some(&streams[i]);
}

static void wait_for_exit(Process *process) {
    for (int i = 0; i < STREAM_COUNT; i++)
        close_descriptor(&process->streams[i].descriptor);
    if (process->id == 0)
        return;
    int status = 0;
    while (waitpid(process->id, &status, 0) < 0 && errno == EINTR) {
    }
    process->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    process->id = 0;
}

static void abandon(void *resource) {
    Process *process = resource;
    if (process->id != 0)
        kill(process->id, SIGTERM);
    wait_for_exit(process);
}

static bool is_overridden(Str variable, const char *const *settings) {
    Str name = str_take_until(&variable, '=');
    for (size_t i = 0; settings && settings[i]; i++) {
        Str setting = str_from(settings[i]);
        if (str_eq(name, str_take_until(&setting, '=')))
            return true;
    }
    return false;
}

static char *const *environment_with(Arena *out, const char *const *settings) {
    VEC(const char *) variables = {0};
    for (size_t i = 0; environ[i]; i++)
        if (!is_overridden(str_from(environ[i]), settings))
            vec_push(out, &variables, environ[i]);
    for (size_t i = 0; settings && settings[i]; i++)
        if (strchr(settings[i], '='))
            vec_push(out, &variables, settings[i]);
    vec_push(out, &variables, NULL);
    return (char *const *)variables.items;
}

/* The input is a socket, as writing to one whose reader has gone need not raise SIGPIPE. */
static bool open_stream(int stream, int *ours, int *theirs) {
    int ends[2];
    if ((stream == INPUT ? socketpair(AF_UNIX, SOCK_STREAM, 0, ends) : pipe(ends)) != 0)
        return false;
    *ours = ends[0];
    *theirs = ends[1];
    fcntl(*ours, F_SETFD, FD_CLOEXEC);
    fcntl(*theirs, F_SETFD, FD_CLOEXEC);
    if (stream == INPUT)
        fcntl(*ours, F_SETFL, O_NONBLOCK);
#ifdef F_SETPIPE_SZ
    /* So that a child goes on working while we wait for another. It is no harm if this fails. */
    if (stream == OUTPUT)
        fcntl(*ours, F_SETPIPE_SZ, PIPE_SIZE);
#endif
    return true;
}

Process *process_start(Arena *owner, const char *const *arguments, const char *const *settings,
                       Diag *error) {
    Process *process = NEW(owner, Process);
    int theirs[STREAM_COUNT] = {CLOSED, CLOSED, CLOSED};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int problem = 0;
    for (int i = 0; i < STREAM_COUNT; i++) {
        process->streams[i] = (Stream){CLOSED, {owner}};
        if (open_stream(i, &process->streams[i].descriptor, &theirs[i]))
            posix_spawn_file_actions_adddup2(&actions, theirs[i], i);
        else
            problem = errno;
    }
    if (problem == 0)
        problem = posix_spawnp(&process->id, arguments[0], &actions, NULL, (char *const *)arguments,
                               environment_with(owner, settings));
    posix_spawn_file_actions_destroy(&actions);
    for (int i = 0; i < STREAM_COUNT; i++)
        close_descriptor(&theirs[i]);

    arena_on_free(owner, abandon, process);
    if (problem == 0)
        return process;
    process->id = 0;
    diag_set(owner, error, (Place){0}, "cannot run %s: %s", arguments[0], strerror(problem));
    diag_hint(owner, error, "Check that %s is installed and on the PATH.", arguments[0]);
    return NULL;
}

void process_send(Process *process, Str bytes) {
    buf_add(&process->streams[INPUT].bytes, bytes);
}

bool process_read_line(Process *process, Str *line) {
    Stream *output = &process->streams[OUTPUT];
    size_t end;
    while ((end = str_find_char(pending(output), '\n')) == STR_NOT_FOUND) {
        if (output->descriptor == CLOSED)
            return false;
        pump(process);
    }
    *line = str_slice(pending(output), 0, end);
    output->used += end + 1;
    return true;
}

bool process_read(Process *process, char *into, size_t size) {
    Stream *output = &process->streams[OUTPUT];
    for (size_t done = 0; done < size;) {
        Str part = str_slice(pending(output), 0, size - done);
        if (part.len == 0 && output->descriptor == CLOSED)
            return false;
        if (part.len == 0)
            pump(process);
        else if (into)
            memcpy(into + done, part.ptr, part.len);
        output->used += part.len;
        done += part.len;
    }
    return true;
}

ProcessResult process_finish(Process *process) {
    Stream *streams = process->streams;
    while (streams[OUTPUT].descriptor != CLOSED || streams[ERRORS].descriptor != CLOSED) {
        if (pending(&streams[INPUT]).len == 0)
            close_descriptor(&streams[INPUT].descriptor);
        pump(process);
    }
    wait_for_exit(process);
    return (ProcessResult){process->status, pending(&streams[OUTPUT]), pending(&streams[ERRORS])};
}
