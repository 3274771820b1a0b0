{
  global: tenon_plugin_entry;
  local: *;
};
