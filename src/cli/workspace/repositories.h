/* repositories.h - the other checkouts that downwind.yml lists under `repositories`.
 *
 * Invariant: each is read as it is on disk, with its own settings and none of our flags, and
 * nothing is written there. Their own lists are not followed. */
#pragma once

#include "change/history/walk.h"
#include "cli/workspace/workspace.h"

/* One project of a listed repository. */
typedef struct {
    Str name;             /* of its folder, with more of the path where two would be alike */
    Str root;             /* of its repository, from the root of ours */
    Workspace *workspace; /* its errors go to an invocation of its own */
    Str directory;
    Str named_after; /* the listed folder, unless that holds several projects */
} Checkout;

typedef VEC(Checkout) CheckoutVec;

/* Our project in `directory`, and then those that the downwind.yml in `settings` lists. An entry
 * that leads to no project is left out, and says why in `missing`. */
CheckoutVec repositories_open(Workspace *workspace, FileTree *settings, Str directory,
                              DiagVec *missing);
/* NULL if it does not load, and then `error` says why. */
const Project *repositories_load(const Checkout *checkout, Diag *error);
/* All as one project, whose members are in the same order. An error goes to our invocation. */
const Project *repositories_join(const CheckoutVec *checkouts);
/* How to go back in the history of one member of that project. False if it is not in git. */
bool repositories_past(const CheckoutVec *checkouts, const Project *joined,
                       const struct Member *member, Past *past, Diag *error);

/* workspace_load, joined with the listed repositories if there are any. One that is missing is
 * only a warning. */
const Project *workspace_load_joined(Workspace *workspace, Str directory);
