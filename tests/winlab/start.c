/* The start-up code that the lab's forced links use in place of Microsoft's runtime. */
int main(int, char **);
int _fltused;

int mainCRTStartup(void) { return main(0, 0); }
int __stdcall _DllMainCRTStartup(void *module, unsigned reason, void *reserved) { return 1; }
