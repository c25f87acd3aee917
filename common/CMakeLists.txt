racebook_module(common . PkgConfig::jansson PkgConfig::libcurl PkgConfig::libsodium Threads::Threads)
