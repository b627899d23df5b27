# senseshift change dataset=wug dataset.path=dwug_en model=cross_encoder model.encoder=my_wic_model
_target_: senseshift.change.models.cross_encoder.CrossEncoder
encoder: ???  # a Hugging Face name or a folder: a model for sequence classification that compares two uses
label: null  # the class that means a shared sense; null for a model with one output
max_length: 128  # tokens of a pair, half around each target
markers: null  # around each target, as the model was trained, such as [<t>,</t>]
