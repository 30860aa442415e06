// SystemC's library refers to this, but Catch2's main runs the tests.
extern "C" int sc_main(int /*argc*/, char* /*argv*/[]) { return 1; }
