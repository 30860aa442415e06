# Copies the minimal driver as the model "planted", with each mistake of mistake.h planted in it,
# and adds the copy to `plugin_sources`.
set(original ${PROJECT_SOURCE_DIR}/scenarios/examples/minimal-driver)
set(copy ${CMAKE_CURRENT_BINARY_DIR}/planted)
file(GLOB planted_files RELATIVE ${original} ${original}/*.h ${original}/*.cpp)
foreach(file IN LISTS planted_files)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${original}/${file})
  file(READ ${original}/${file} text)
  string(REPLACE "namespace minimal" "namespace planted" text_of_${file} "${text}")
endforeach()

# In `new`, an @ stands for `old`.
function(plant file old new)
  string(FIND "${text_of_${file}}" "${old}" place)
  if(place EQUAL -1)
    message(FATAL_ERROR "${file} no longer has: ${old}")
  endif()
  string(REPLACE "@" "${old}" new "${new}")
  string(REPLACE "${old}" "${new}" text "${text_of_${file}}")
  set(text_of_${file} "${text}" PARENT_SCOPE)
endfunction()

plant(message_stream.h "#pragma once" "@\n#include \"tests/plugins/planted/mistake.h\"")
plant(minimal_driver.cpp "\"minimal\"" "\"planted\"")
plant(minimal_driver.cpp "hal_(machine.hal)" "hal_(noting_mistake(machine).hal)")

plant(address_space.h "hal_.release(*host, block_size);" [[
  if (mistake == "double-free") { @ }
  if (mistake == "wrong-size") { hal_.release(*host, page_size); }
  if (mistake == "free-of-part") { hal_.release(host->page(1), page_size); }
  if (mistake == "never-allocated") { hal_.release(HostAddr{0x40'0000'0000}, page_size); }
  if (mistake != "leak") { @ }]])
plant(address_space.h "copier_.to_gpu(block, *host, *gpu);" [[
  if (mistake == "seal-after-free") { hal_.release(*host, block_size); }
  @]])
plant(address_space.h "hal_.zero_pages(*host, pages_per_block);" [[
  hal_.zero_pages(*host, pages_per_block + (mistake == "overrun" ? 1 : 0));]])
plant(address_space.h "hal_.map_user(block, {}); //" [[
  if (mistake != "keeps-mapping") { hal_.map_user(block, {}); } //]])
plant(address_space.h "gpu_.release(*gpu);" [[
  if (mistake == "double-free-in-hbm") { @ }
  @]])

plant(address_space.h "if (gpu) {\n      gpu_.unmap(block);" [[
  if (gpu && mistake == "invalidates-at-free") {
    copier_.to_host(block, *gpu, *host);
    gpu_.unmap(block);
    gpu.reset();
  }
  @]])
plant(address_space.h "addresses_.release(base.value, size + guard);" [[
  if (mistake == "invalidates-at-free") { channel_.run({cmd::InvalidateTlb{base, size}}); }
  @]])

plant(block_copier.h "channel_.run({cmd::CopyToGpu{copy}});" [[
  if (mistake == "dma-never-allocated") {
    channel_.run({cmd::CopyToGpu{{HostAddr{0x1'0000'0000}, to, block, block_size}}});
  }
  @]])
plant(block_copier.h "channel_.run({cmd::Decrypt{{copy, trailers_, cmd::channel_counter}}});" [[
  if (mistake == "dma-after-free") { hal_.release(bounce_, block_size); }
  if (mistake == "free-when-queued" || mistake == "free-while-copying") {
    channel_.submit({cmd::Decrypt{{copy, trailers_, cmd::channel_counter}}});
    hal_.sleep(mistake == "free-when-queued" ? 0us : 20us);
    hal_.synchronize();
    hal_.release(bounce_, block_size);
    bounce_ = hal_.allocate(block_size, Sharing::shared);
    channel_.drain();
    return;
  }
  @]])

plant(gpu_memory.h "void unmap(VirtAddr block) {" [[@
  if (mistake == "no-invalidate" || mistake == "late-invalidate" || mistake == "invalidates-at-free") {
    channel_.run({cmd::WriteEntries{pde0_of(block), 1, 0, 0}});
    if (mistake == "late-invalidate") { channel_.run({cmd::InvalidateTlb{block, block_size}}); }
    return;
  }]])

plant(channel.h "const Count retired = semaphores_.count();" [[@
  const Register get = reg::of_channel(reg::channel_get, index_);
  while (mistake == "polls-well" && hal_.read(get) <= retired) {}
  while (mistake == "polls-register" && hal_.read(get) != 99) {}
  for (Count seen = 0; mistake == "polls-memory" && seen != 99;) {
    hal_.read(ring_, writable_bytes_of(seen));
  }
  while (mistake == "polls-interrupts" && hal_.interrupts(channel_vector(index_)) <= retired) {}
  for (const Time end = hal_.now() + 1us; mistake == "polls-clock" && hal_.now() < end;) {}
  for (const volatile bool waits = mistake == "polls-variable"; waits;) {}
  if (mistake == "waits-for-host") { wait_for_host(); }]])

foreach(file IN LISTS planted_files)
  string(REPLACE minimal_driver planted name ${file})
  set(text "${text_of_${file}}")
  file(CONFIGURE OUTPUT ${copy}/${name} CONTENT "@text@" @ONLY)
endforeach()
list(APPEND plugin_sources ${copy}/planted.cpp)
