// With -DGTUNE_WITH_CUFFT and -lcufft, the plans may use FFT winners.
#ifdef GTUNE_WITH_CUFFT
#include "tests/export/conv/cufft.cu"
#endif
