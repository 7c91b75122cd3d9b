add_web_entry(ar SOURCES ../bare.cpp ../bridge.cpp tracking.cpp USES vision)
