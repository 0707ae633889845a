# The deployments, for a worker that has formnlu installed. With FORMNLU_SOURCE and FORMNLU_LAKE set:
#   prefect work-pool create formnlu --type process
#   prefect deploy --all --prefect-file infra/prefect.yaml
#   prefect worker start --pool formnlu
# S3 credentials belong in the worker's environment or role, never here.
name: formnlu

pull: # the flows are in the installed package, so there is no code to fetch
  - prefect.deployments.steps.set_working_directory:
      directory: .

deployments:
  - name: nightly
    entrypoint: flows.schedule.nightly
    parameters: &places
      source: "{{ $FORMNLU_SOURCE }}"
      lake: "{{ $FORMNLU_LAKE }}"
    schedules:
      - cron: "30 21 * * *"
        timezone: Australia/Sydney
    concurrency_limit: null # the flow keeps to one run at a time by itself, in a way that no kill can jam
    work_pool:
      name: formnlu

  - name: by-year
    entrypoint: flows.ingestion.backfill
    parameters: *places
    work_pool:
      name: formnlu
