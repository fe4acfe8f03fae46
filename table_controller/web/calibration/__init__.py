"""The technician's page for fitting a layout to the camera's picture."""

from table_controller.web.calibration.routes import router

__all__ = ["router"]
