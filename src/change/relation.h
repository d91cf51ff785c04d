/* relation.h - the verdict on one relation, given the verdicts on its inputs. */
#pragma once

#include "change/pair.h"

void relation_decide(Revisions *revisions, Pair *pair, Worker *worker);
/* For a test with SQL of its own: finds what it names that is gone. */
void relation_check_test(Revisions *revisions, Pair *pair, Worker *worker);
