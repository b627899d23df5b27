# senseshift change seed=2 tracking.experiment=thesis
# What every task shares.
seed: 1  # of every random choice, such as splits, samples and initial weights
dry_run: false  # read and check the data, and train nothing
force: false  # run a finished job again
objective: null  # what a search raises; null is the task's own, which sees no test data
cache_dir: .senseshift_cache  # where indexes, vectors and fits are kept for later jobs
tracking:
  uri: null  # null is MLFLOW_TRACKING_URI, or else mlflow.db in the working folder
  experiment: ???  # the MLflow experiment; by default the task's name
  name: null  # of the run, or with -m of the sweep; null makes one from the settings

hydra:
  # With microseconds, two commands started in one second keep apart.
  run:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}
  sweep:
    dir: multirun/${now:%Y-%m-%d}/${now:%H-%M-%S-%f}
    subdir: ${hydra.job.num}
  # senseshift writes Hydra's .hydra/ and multirun.yaml itself, so that it can keep earlier ones that were edited.
  output_subdir: null
  callbacks:
    sweep_record:
      _target_: senseshift.runs.launch.hydra_files.SweepRecord
  help:
    template: |
      ${hydra.help.header}
      usage: senseshift ${hydra.help.app_name} [-m] [group=option ...] [key=value ...]

      -m sweeps over values with commas. --cfg job shows the config. --config-dir adds your own options.

      == Groups ==

      $APP_CONFIG_GROUPS

      == Settings, as composed by this command ==

      $CONFIG
