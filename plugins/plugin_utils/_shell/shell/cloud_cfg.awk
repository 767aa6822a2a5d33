# Of cloud-init's configuration, the lines that _collect/first_boot.py looks at, and the shape of the others.
/^[A-Za-z"']/ { wanted = /^(datasource_list|cloud_init_modules|manual_cache_clean):/ }
{ sub(/#.*/, "#") }
wanted || /^[ \t\r#]*$/ || /^[ \t]+(default_user:[ \t\r#]*$|name:)/ { print; next }
{ print (/^[ \t]/ ? " x" : "x") }
