racebook_module(common . PkgConfig::jansson PkgConfig::libcurl PkgConfig::libsodium PkgConfig::libzstd
                Threads::Threads)
