#pragma once

#include <sys/mman.h>
#include <systemc>
#include <tlm>
#include <tlm_utils/simple_target_socket.h>

#include <cstring>
#include <new>

/// A loosely timed TLM-2.0 memory with one latency. It knows nothing of the platform.
class PlainMemory : public sc_core::sc_module {
public:
  tlm_utils::simple_target_socket<PlainMemory> socket{"socket"};

  PlainMemory(const sc_core::sc_module_name& name, std::uint64_t size,
              const sc_core::sc_time& latency)
      : sc_module(name), size_(size), latency_(latency), cells_(reserve(size)) {
    socket.register_b_transport(this, &PlainMemory::b_transport);
    socket.register_transport_dbg(this, &PlainMemory::transport_dbg);
    socket.register_get_direct_mem_ptr(this, &PlainMemory::get_direct_mem_ptr);
  }
  ~PlainMemory() override { munmap(cells_, size_); }

private:
  /// The pages read as zeros, and take no memory until they are written.
  static unsigned char* reserve(std::uint64_t size) {
    void* cells = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (cells == MAP_FAILED) {
      throw std::bad_alloc{};
    }
    return static_cast<unsigned char*>(cells);
  }

  void b_transport(tlm::tlm_generic_payload& payload, sc_core::sc_time& delay) {
    if (payload.get_byte_enable_ptr() != nullptr) {
      payload.set_response_status(tlm::TLM_BYTE_ENABLE_ERROR_RESPONSE);
    } else if (payload.get_streaming_width() < payload.get_data_length()) {
      payload.set_response_status(tlm::TLM_BURST_ERROR_RESPONSE);
    } else if (!copy(payload)) {
      payload.set_response_status(tlm::TLM_ADDRESS_ERROR_RESPONSE);
    } else {
      delay += latency_;
      payload.set_dmi_allowed(true);
      payload.set_response_status(tlm::TLM_OK_RESPONSE);
    }
  }

  unsigned transport_dbg(tlm::tlm_generic_payload& payload) {
    return copy(payload) ? payload.get_data_length() : 0;
  }

  bool get_direct_mem_ptr(tlm::tlm_generic_payload& payload, tlm::tlm_dmi& dmi) {
    if (payload.get_address() >= size_) {
      dmi.set_start_address(size_);
      return false;
    }
    dmi.allow_read_write();
    dmi.set_dmi_ptr(cells_);
    dmi.set_start_address(0);
    dmi.set_end_address(size_ - 1);
    dmi.set_read_latency(latency_);
    dmi.set_write_latency(latency_);
    return true;
  }

  /// False if the access does not fit.
  bool copy(tlm::tlm_generic_payload& payload) {
    const std::uint64_t address = payload.get_address();
    const std::size_t length = payload.get_data_length();
    if (address > size_ || length > size_ - address) {
      return false;
    }
    if (payload.is_read()) {
      std::memcpy(payload.get_data_ptr(), cells_ + address, length);
    } else if (payload.is_write()) {
      std::memcpy(cells_ + address, payload.get_data_ptr(), length);
    }
    return true;
  }

  std::uint64_t size_;
  sc_core::sc_time latency_;
  unsigned char* cells_;
};
