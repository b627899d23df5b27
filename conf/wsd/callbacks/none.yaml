# senseshift wsd callbacks=none
{}
