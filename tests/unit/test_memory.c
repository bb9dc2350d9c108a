/* Available memory, read from mock /proc and /sys folders. */
#include "support/scratch.h"

#include "base/memory.h"

static void put(const scratch *place, const char *folder, const char *name, const char *content)
{
    myo_error error;
    file_path path;
    assert_ok(file_make_folder(scratch_path(place, folder).text, &error));
    assert_ok(file_path_printf(&path, &error, "%s/%s", scratch_path(place, folder).text, name));
    assert_ok(file_write(path.text, content, strlen(content), &error));
}

static uint64_t available(const scratch *place)
{
    put(place, "proc", "meminfo", "MemTotal: 9000 kB\nMemFree: 10 kB\nMemAvailable:   5000 kB\n");
    return memory_available_under(place->folder.text);
}

static void with_no_limit_it_is_what_the_kernel_calls_available(void **state)
{
    put(*state, "proc/self", "cgroup", "0::/\n");
    put(*state, "sys/fs/cgroup", "memory.max", "max\n");
    assert_int_equal(available(*state), 5000 * 1024);
}

static void the_tightest_enclosing_group_binds_and_its_file_cache_is_free(void **state)
{
    put(*state, "proc/self", "cgroup", "0::/job/step\n");
    put(*state, "sys/fs/cgroup/job/step", "memory.max", "900000\n");
    put(*state, "sys/fs/cgroup/job", "memory.max", "1000000\n");
    put(*state, "sys/fs/cgroup/job", "memory.current", "800000\n");
    put(*state, "sys/fs/cgroup/job", "memory.stat", "anon 5\ninactive_file 300\nactive_file 20\n");
    assert_int_equal(available(*state), 200320);
}

static void a_version_1_container_sees_its_limit_at_the_top(void **state)
{
    put(*state, "proc/self", "cgroup", "5:cpu,cpuacct:/other\n4:memory:/docker/abc\n");
    put(*state, "sys/fs/cgroup/memory", "memory.limit_in_bytes", "70000\n");
    put(*state, "sys/fs/cgroup/memory", "memory.usage_in_bytes", "30000\n");
    assert_int_equal(available(*state), 40000);
    put(*state, "sys/fs/cgroup/memory", "memory.usage_in_bytes", "70001\n");
    assert_int_equal(available(*state), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        scratch_test(with_no_limit_it_is_what_the_kernel_calls_available),
        scratch_test(the_tightest_enclosing_group_binds_and_its_file_cache_is_free),
        scratch_test(a_version_1_container_sees_its_limit_at_the_top),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
