// Hands jobs to a distributor: a program that gets them run on other machines.
#pragma once

#include "lto/jobs/jobs.h"

typedef enum {
  NOT_DELIVERED,
  DELIVERED, // but weld cannot vouch for its compiler, or tell which messages were its own
  DELIVERED_IN_FULL,
} Delivery;

// Returns one for each job of the list.
Delivery *distribute_jobs(LtoSession *session, const Jobs *jobs, JobList list);
