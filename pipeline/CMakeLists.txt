sinew_module(pipeline sinew_formats)
