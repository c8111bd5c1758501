# Every job at its usual time, for any one folder:
#   AGENTX_FOLDER=/path/of/the/folder/with/agentx.json prefect deploy --all
# `agentx schedule export` writes this file with a folder's own schedules. See docs/reference/schedules.md.
name: agentx-wiki
pull: []
deployments:
- name: wiki-summarize
  description: Summarise new and changed pages
  entrypoint: agentx_app.deployed.nightly
  parameters:
    job: wiki-summarize
    folder: '{{ $AGENTX_FOLDER }}'
    split: true
  tags:
  - job:wiki-summarize
  schedules:
  - cron: 30 23 * * *
    timezone: UTC
  work_pool:
    name: agentx
    job_variables:
      env:
        DO_NOT_TRACK: '1'
        PREFECT_SERVER_ANALYTICS_ENABLED: 'false'
        PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY: 'false'
- name: wiki-absorb
  description: Turn captured conversations into pages
  entrypoint: agentx_app.deployed.nightly
  parameters:
    job: wiki-absorb
    folder: '{{ $AGENTX_FOLDER }}'
    split: true
  tags:
  - job:wiki-absorb
  schedules:
  - cron: 0 22 * * *
    timezone: UTC
  work_pool:
    name: agentx
    job_variables:
      env:
        DO_NOT_TRACK: '1'
        PREFECT_SERVER_ANALYTICS_ENABLED: 'false'
        PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY: 'false'
- name: wiki-promote
  description: Propose lessons from notes and failures
  entrypoint: agentx_app.deployed.nightly
  parameters:
    job: wiki-promote
    folder: '{{ $AGENTX_FOLDER }}'
    split: true
  tags:
  - job:wiki-promote
  schedules:
  - cron: 40 22 * * *
    timezone: UTC
  work_pool:
    name: agentx
    job_variables:
      env:
        DO_NOT_TRACK: '1'
        PREFECT_SERVER_ANALYTICS_ENABLED: 'false'
        PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY: 'false'
- name: wiki-verify
  description: Check pages against their sources
  entrypoint: agentx_app.deployed.nightly
  parameters:
    job: wiki-verify
    folder: '{{ $AGENTX_FOLDER }}'
    split: true
  tags:
  - job:wiki-verify
  schedules:
  - cron: 0 23 * * *
    timezone: UTC
  work_pool:
    name: agentx
    job_variables:
      env:
        DO_NOT_TRACK: '1'
        PREFECT_SERVER_ANALYTICS_ENABLED: 'false'
        PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY: 'false'
- name: analytics-compact
  description: Compact the trace store
  entrypoint: agentx_app.deployed.nightly
  parameters:
    job: analytics-compact
    folder: '{{ $AGENTX_FOLDER }}'
    split: true
  tags:
  - job:analytics-compact
  schedules:
  - cron: 15 3 * * *
    timezone: UTC
  work_pool:
    name: agentx
    job_variables:
      env:
        DO_NOT_TRACK: '1'
        PREFECT_SERVER_ANALYTICS_ENABLED: 'false'
        PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY: 'false'
- name: wiki-sync
  description: Pull from the mesh's peers
  entrypoint: agentx_app.deployed.nightly
  parameters:
    job: wiki-sync
    folder: '{{ $AGENTX_FOLDER }}'
    split: true
  tags:
  - job:wiki-sync
  schedules:
  - cron: 30 21 * * *
    timezone: UTC
  work_pool:
    name: agentx
    job_variables:
      env:
        DO_NOT_TRACK: '1'
        PREFECT_SERVER_ANALYTICS_ENABLED: 'false'
        PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY: 'false'
